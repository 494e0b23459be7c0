"""The kinds of question. Each alone knows how its answers are parsed, paid, explained and turned into evidence."""

from crowdui.base.language import ENGLISH, Language
from crowdui.design.base_design import BaseDesign
from crowdui.design.kinds.base import Kind
from crowdui.design.kinds.choices import Choices, Rating
from crowdui.design.kinds.slider import Slider

KINDS: dict[str, type[Kind]] = {"choices": Choices, "slider": Slider, "rating": Rating}


def kind_of(design: BaseDesign, language: Language = ENGLISH, asked: int = 0) -> Kind:
    """`language` is that of its explanations, which speak first of the label in the position `asked`."""
    return KINDS[design.kind](design, language, asked)
