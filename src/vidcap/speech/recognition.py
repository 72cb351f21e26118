"""Decoding a block of sound with Whisper, so that words are neither invented nor skipped."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from math import ceil

import numpy as np
from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.transcribe import Segment
from faster_whisper.vad import SpeechTimestampsMap, VadOptions, collect_chunks, get_speech_timestamps

from vidcap.speech.audio import RATE
from vidcap.speech.cues import SPOKEN
from vidcap.speech.words import Word

WINDOW_SECONDS = 30  # What Whisper hears at once.
BATCH = 4  # Windows. With fewer, the decoder mostly reads its weights; more only cost memory.
VOICE = VadOptions(min_speech_duration_ms=250, min_silence_duration_ms=160, max_speech_duration_s=29)
SKIPPED_SECONDS = 3  # A voice without words for this long is heard again.
MOST_TOKENS = 224
UNSPACED = ("zh", "yue", "ja", "th", "lo", "my")  # Languages written without spaces.
# Whisper's own limits: text that compresses better is a loop, and the other two together mean no speech.
LOOP_RATIO, SILENCE_CHANCE, DOUBT = 2.4, 0.6, -1.0

Span = dict[str, int]  # Its start and end, in samples.


def recognise(model: WhisperModel, block: np.ndarray, language: str) -> list[Word]:
    """Only what a voice detector takes for speech is decoded: over anything else Whisper makes words up."""
    voiced = get_speech_timestamps(block, VOICE)
    words = _decode(model, block, voiced, language)
    words += _decode(model, block, list(_skipped(voiced, words)), language, repetition_penalty=1.2)
    return sorted(words, key=lambda word: word.start)


def _skipped(voiced: list[Span], words: list[Word]) -> Iterator[Span]:
    """The voiced stretches between words. Whisper sometimes leaves a window early, or jumps in it."""
    edges = [0, *(round(time * RATE) for word in words for time in (word.start, word.end)), 2**62]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        if last - first > SKIPPED_SECONDS * RATE:
            spans = [{"start": max(first, span["start"]), "end": min(last, span["end"])} for span in voiced]
            spans = [span for span in spans if span["end"] > span["start"]]
            if sum(span["end"] - span["start"] for span in spans) > SKIPPED_SECONDS * RATE:
                yield from spans


def _decode(
    model: WhisperModel, block: np.ndarray, spans: list[Span], language: str, repetition_penalty: float = 1
) -> list[Word]:
    if not spans:
        return []
    windows, _ = collect_chunks(block, spans, max_duration=WINDOW_SECONDS)
    sound, edges = np.concatenate(windows), np.cumsum([0, *map(len, windows)]) / RATE
    clips = [{"start": start, "end": end} for start, end in pairwise(edges) if end > start]

    def decode(batch: np.ndarray) -> list[Segment]:
        segments, _ = BatchedInferencePipeline(model).transcribe(
            sound,
            language,
            clip_timestamps=list(batch),
            batch_size=BATCH,
            beam_size=1,
            temperature=0,
            repetition_penalty=repetition_penalty,
            max_new_tokens=MOST_TOKENS,
            without_timestamps=False,  # Without them it skips whole sentences.
            word_timestamps=True,
        )
        return list(segments)

    # A batch to each core: the decoder's steps are too small to share, and would stall on a busy machine.
    workers = model.model.num_workers
    count = min(len(clips), workers * ceil(len(clips) / BATCH / workers))
    with ThreadPoolExecutor(workers) as pool:
        segments = list(chain.from_iterable(pool.map(decode, np.array_split(np.array(clips), count))))
    clock = SpeechTimestampsMap(spans, RATE)
    words: list[Word] = []
    for segment in segments:
        is_silent = segment.no_speech_prob > SILENCE_CHANCE and segment.avg_logprob < DOUBT
        if is_silent or segment.compression_ratio > LOOP_RATIO:
            continue
        for number, part in enumerate(segment.words or []):
            span = clock.get_chunk_index((part.start + part.end) / 2)
            start, end = (float(clock.get_original_time(time, span)) for time in (part.start, part.end))
            start = max(start, spans[span]["start"] / RATE)
            if number and not part.word.startswith(" ") and language not in UNSPACED:  # As in stir-fry.
                words[-1] = Word(words[-1].word + part.word, words[-1].start, end)
            else:
                words.append(Word(part.word.strip(), start, max(start, end)))
    return [word for word in words if SPOKEN.search(word.word)]
