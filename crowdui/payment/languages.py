"""The language of each worker's statement."""

from collections.abc import Callable
from functools import cache

from crowdui.answers.collected import Collected
from crowdui.base.catalogue import load_language
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.language import ENGLISH, Language


def statement_languages(inputs: Collected) -> Callable[[str], Language]:
    """For each worker, the language that a database says they read. Failing that, the study's first."""
    codes = {worker: code for store in inputs.stores for worker, code in store.languages.items()}
    offered = inputs.study.languages if inputs.study else ()

    @cache
    def by_code(code: str) -> Language:
        try:
            return next((language for language in offered if language.code == code), None) or load_language(code)
        except CrowdUIError:
            warn(f"The catalogue for {code!r} is the study's own, so those statements are in English. Give the study.")
            return ENGLISH

    return lambda worker: by_code(codes[worker]) if worker in codes else offered[0] if offered else ENGLISH
