"""Slack's documented limits on blocks and views. A breach raises ValueError."""

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block

RICH_TEXT_CONTAINERS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")


def require(condition, rule):
    if not condition:
        raise ValueError(rule)


def check_blocks(blocks, most=50):
    require(0 < len(blocks) <= most, f"1 to {most} blocks")
    for block in blocks:
        parsed = Block.parse(block)
        require(parsed is not None, "a known block type")
        try:
            parsed.to_dict()
        except SlackObjectFormationError as error:
            raise ValueError(str(error)) from error
        if block["type"] == "rich_text":
            require(block["elements"], "no empty block")
            for container in block["elements"]:
                require(container["type"] in RICH_TEXT_CONTAINERS, "a known container")
                require(all(each["text"] for each in container["elements"]), "no empty text")
        elif block["type"] == "actions":
            ids = [button["action_id"] for button in block["elements"]]
            require(0 < len(ids) <= 25 and len(set(ids)) == len(ids), "up to 25 distinct action ids")
            require(all(len(each["text"]["text"]) <= 75 for each in block["elements"]), "labels within 75")
            require(all(len(each) <= 255 for each in ids), "action ids within 255")
            require(all(len(each.get("value", "")) <= 2000 for each in block["elements"]), "values within 2000")
        elif block["type"] == "input":
            check_input(block)
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    require(len(set(ids)) == len(ids) and all(len(each) <= 255 for each in ids), "distinct block ids within 255")


def check_input(block):
    element = block["element"]
    require(all(0 < len(block[key]["text"]) <= 2000 for key in ("label", "hint") if key in block), "1 to 2000")
    require(len(element.get("initial_value", "")) <= 3000, "a value within 3000")
    require(1 <= element.get("max_files", 1) <= 10, "1 to 10 files")
    if element["type"] == "static_select":
        options = element["options"]
        require(0 < len(options) <= 100, "1 to 100 options")
        require(all(0 < len(each["text"]["text"]) <= 75 for each in options), "option labels within 75")
        require(all(0 < len(each["value"]) <= 150 for each in options), "option values within 150")
        require(element.get("initial_option", options[0]) in options, "an initial option on offer")


def check_view(view):
    require(view["type"] == "modal", "a modal")
    require(all(len(view[key]["text"]) <= 24 for key in ("title", "submit", "close") if key in view), "24 at most")
    require(len(view.get("private_metadata", "")) <= 3000, "metadata within 3000")
    require(len(view.get("callback_id", "")) <= 255, "a callback id within 255")
    require("submit" in view or all(block["type"] != "input" for block in view["blocks"]), "inputs need submit")
    check_blocks(view["blocks"], most=100)


def text_of(blocks):
    return "\n".join(
        each["text"]
        for block in blocks
        if block["type"] == "rich_text"
        for container in block["elements"]
        for each in container["elements"]
    )
