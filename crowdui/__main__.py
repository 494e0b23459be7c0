"""`python -m crowdui`."""

from crowdui.cli import main

main(prog_name="crowdui")
