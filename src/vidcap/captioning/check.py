"""The check that stands after whatever model writes: nothing unsaid, and nothing turned into an order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from vidcap.captioning.lead_in import is_harmless
from vidcap.captioning.stance import LONGEST_CLAUSE, Scope, Speech
from vidcap.models.writer.spelling import as_sentence, is_number
from vidcap.models.writer.tags import FURTHEST_NOUN

LEAD_IN = frozenset({"so", "and", "now", "okay", "ok", "alright", "well", "uh", "um", "yeah"})
PROHIBITION = re.compile(
    r"(?<!have )(?<!'ve )(?<!has )(?<!had )never"  # "I have never had one" only reports.
    r"|don't|do not|avoid|not to|(?:should|must)(?:n't| not)|without|instead of"
)


class Check:
    """`has_style` allows unsaid words, as a captioner fitted on someone's captions writes; never numbers."""

    def __init__(self, words: Sequence[str], has_style: bool = False) -> None:
        self.speech, self.has_style = Speech(words), has_style
        self._places = defaultdict(list)
        for at, each in enumerate(self.speech.stems):
            self._places[each].append(at)

    def passage_to_quote(self, text: str, first: int, stop: int) -> tuple[int, int] | None:
        """None if the text is true to these words. Otherwise the words that must stand in its place."""
        faults = [*self._faults(Speech(text.split()), first, stop)]
        if not faults:
            return None
        near = [scope for scope in faults if scope and scope.first < stop and first < scope.stop]
        return self._whole(first, stop, near)

    def is_invented(self, text: str, first: int, stop: int) -> bool:
        """Whether none of its content words is among these words."""
        written, said = Speech(text.split()), self.speech.stems[first:stop]
        return not any(written.is_content(at) and stem in said for at, stem in enumerate(written.stems))

    def passage_of_lead_in(self, first: int, stop: int, earliest: int) -> tuple[int, int] | None:
        """For a sentence that is cut from the speech at `first`: the same, if what led up to it mattered."""
        if first and self.speech.is_refusal(first):
            return self._whole(
                max(earliest, first - LONGEST_CLAUSE) if earliest < first else first - 1, stop, []
            )
        return None if is_harmless(self.speech, first, earliest) else self._whole(first - 1, stop, [])

    def quote(self, first: int, stop: int) -> str:
        while first < stop - 1 and self.speech.keys[first] in LEAD_IN:
            first += 1
        return as_sentence(self.speech.words[first:stop])

    def _whole(self, first: int, stop: int, scopes: Sequence[Scope]) -> tuple[int, int]:
        """Grown to whole sentences, and until no scope is cut off from its cue."""
        speech = self.speech
        while True:
            first = speech.sentence_start(min([first, *(scope.first for scope in scopes)]))
            stop = speech.sentence_stop(
                min(max([stop, *(scope.stop for scope in scopes)]), len(speech.words)) - 1
            )
            touched = (scope for at in range(first, stop) for scope in speech.scopes_at[at])
            scopes = [
                each for each in touched if each.first < first or min(each.stop, len(speech.words)) > stop
            ]
            if not scopes:
                return first, stop

    def _faults(self, text: Speech, first: int, stop: int) -> Iterator[Scope | None]:
        """The scope that each fault breaks, or None for something that was not said."""
        content = [at for at in range(len(text.words)) if text.is_content(at)]
        sources = {at: self._sources(text.stems[at], first, stop) for at in content}
        may_restyle = self.has_style and not self._forbids(first, stop)
        for at in content:
            if not sources[at] and (not may_restyle or is_number(text.keys[at])):
                yield None
            elsewhere = self._places.get(text.stems[at], []) if self.has_style else []
            yield from self._dropped(text, at, sources[at] or elsewhere)
        for at, following in pairwise(content):  # "Add salt, but don't add sugar" has all of "add sugar".
            together = [
                place
                for place in sources[following]
                if any(0 < place - before <= 4 and self._same_clause(before, place) for before in sources[at])
            ]
            yield from self._dropped(text, following, together)
        for scope in text.scopes:
            # A noun from earlier speech stands for a pronoun, and was not denied where it was said.
            denied = [at for at in scope.words if at in sources and min(sources[at], default=first) >= first][
                :2
            ]
            if scope.kind == "negated" and not all(self._is_ever_denied(sources[at]) for at in denied):
                yield None

    def _sources(self, stem: str, first: int, stop: int) -> list[int]:
        """Where it was said: in these words, or else shortly before them."""
        stems = self.speech.stems
        here = [at for at in range(first, stop) if stems[at] == stem]
        return here or [at for at in range(max(0, first - FURTHEST_NOUN), first) if stems[at] == stem]

    def _dropped(self, text: Speech, at: int, places: Sequence[int]) -> Iterator[Scope]:
        """If each place where the word was said is under a scope that the text lacks, those scopes."""
        kinds = {scope.kind for scope in text.scopes_at[at]}
        kinds |= {scope.kind for scope in text.scopes if scope.kind == "conditional"}
        if "negated" in kinds:
            kinds.add("rejected")
        # The text's own commas may end a scope sooner than the speech's did.
        earlier = (scope for scope in text.scopes if text.sentence_start(at) <= scope.first < at)
        carried = {_opening(text, scope) for scope in earlier}
        lost = [
            [
                scope
                for scope in self.speech.scopes_at[place]
                if scope.kind not in kinds and _opening(self.speech, scope) not in carried
            ]
            for place in places
        ]
        if lost and all(lost):
            yield from lost[0]

    def _same_clause(self, first: int, last: int) -> bool:
        return not any(self.speech.marks[first:last])

    def _is_ever_denied(self, places: Sequence[int]) -> bool:
        return any(scope.kind != "conditional" for at in places for scope in self.speech.scopes_at[at])

    def _forbids(self, first: int, stop: int) -> bool:
        """Beside a prohibition, an unsaid word may be the forbidden thing by another name."""
        scopes = (scope for at in range(first, stop) for scope in self.speech.scopes_at[at])
        return any(
            scope.kind == "rejected"
            or (
                scope.kind == "negated"
                and PROHIBITION.search(" ".join(self.speech.keys[max(0, scope.first - 1) : scope.first + 2]))
            )
            for scope in scopes
        )


def _opening(speech: Speech, scope: Scope) -> tuple[str, ...]:
    """Its kind and first content words, by which a text shows that it holds this very scope."""
    return scope.kind, *[speech.stems[at] for at in scope.words if speech.is_content(at)][:2]
