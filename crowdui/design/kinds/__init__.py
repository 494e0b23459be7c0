"""The kinds of question. Each alone knows how its answers are parsed, paid, explained and turned into evidence."""

from crowdui.design.base_design import BaseDesign
from crowdui.design.kinds.base import Kind
from crowdui.design.kinds.choices import Choices, Rating
from crowdui.design.kinds.slider import Slider

KINDS: dict[str, type[Kind]] = {"choices": Choices, "slider": Slider, "rating": Rating}


def kind_of(design: BaseDesign) -> Kind:
    return KINDS[design.kind](design)
