"""`python -m hedgerow`."""

import sys

from hedgerow.cli import command

sys.exit(command())
