"""The component's entry. The module runs once, at build time; every run starts from a copy of the memory it left."""

import json
import os
import random
import sys
import unittest

import wit_world

from . import channel, library, pytest, session


class WitWorld(wit_world.WitWorld):
    def run(self, request):
        random.seed()  # or every run would draw the build's numbers
        sys.argv = [session.CODE_FILE]
        session.run(**json.loads(request))


channel.connect(wit_world.emit)
library.take_in()
os.environ.clear()
unittest.main = lambda *_, _main=unittest.main, **options: session.testing or _main(*_, **options)
sys.modules["pytest"] = pytest
