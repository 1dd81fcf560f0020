"""The other tests run in the checkout, where nothing can be missing."""

from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.support.command import ROOT


def test_the_wheel_holds_every_file_of_every_package_and_no_other():
    packages = {each.parent for each in ROOT.glob("*/__init__.py")} - {ROOT / "tests"}
    files = {
        file.relative_to(ROOT)
        for package in packages
        for file in package.rglob("[!.]*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert Path("classifier/shipped/model.onnx") in files
    assert {Path(each.distribution_path) for each in WheelBuilder(str(ROOT)).recurse_included_files()} == files
