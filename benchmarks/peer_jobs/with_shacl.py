"""Validate with the pyshacl or the shifty module: MODULE SHAPES DATA, each one Turtle file."""

import importlib
import sys

module, shapes, data = sys.argv[1:]
conforms, _, text = importlib.import_module(module).validate(data, shacl_graph=shapes)
sys.exit(None if conforms else text[:2000])
