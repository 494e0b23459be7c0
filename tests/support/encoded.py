from crowdui.aggregation.encode import as_order, encode_inputs
from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions


def read_votes(answers, design=None, *, gold=None, order=None):
    """Answers as the arrays that the methods take."""
    return encode_inputs(collect(answers, design, gold, ReadOptions()), order=as_order(order))
