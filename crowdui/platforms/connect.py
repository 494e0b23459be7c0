"""CloudResearch Connect."""

from crowdui.platforms.platform import Fees, Link, Platform

CONNECT = Platform(
    "Connect", link=Link("participantid", "assignmentid", "Project URL"), fees=Fees(0.40, 0.25, {"USD": 7.5})
)
