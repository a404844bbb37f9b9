"""Memoised branch and bound on Python ints.

A state is one int that holds the free squares four times, once laid out along each direction, with
a spare bit after every segment. Adding the full layout to a state carries into the spare bit of
each segment that still has a free square, so one addition gives four upper bounds.
"""

import sys
from collections.abc import Iterator

from .clock import Clock
from .puzzle import Segment

MEMO_BYTES = 400_000_000


class Bitset:
    def __init__(self, segments: list[list[Segment]], clock: Clock) -> None:
        self.clock, self.tick = clock, clock.tick
        self.segments = sorted(segments, key=len)  # branch along the direction with the fewest
        self.bits: dict[int, int] = {s: 0 for segment in segments[0] for s in segment}
        self.spares: list[int] = []
        bit, bits = 1, self.bits
        for direction in self.segments:
            spares = 0
            for segment in direction:
                for square in segment:
                    bits[square] |= bit
                    bit <<= 1
                spares |= bit
                bit <<= 1
            self.spares.append(spares)
        self.start = bit - 1 - sum(self.spares)

        reach = dict.fromkeys(bits, 0)
        self.moves: dict[int, tuple[int, int, int]] = {}
        for direction in reversed(self.segments):
            for segment in direction:
                whole = 0
                for square in segment:
                    whole |= bits[square]
                for square in segment:
                    reach[square] |= whole
        for square, own in bits.items():
            # What a queen here leaves free, what no queen here leaves free, and the square.
            move = self.start ^ reach[square], self.start ^ own, square
            self.moves[(own & -own).bit_length()] = move
        self.memo_size = MEMO_BYTES // (120 + bit.bit_length() // 7)
        self.tick_every = max(16, 400_000 // (1000 + bit.bit_length()))
        self.dead: dict[int, int] = {}  # state: a number of queens known not to fit

    def bound(self, state: int) -> int:
        carried = state + self.start
        return min((carried & spares).bit_count() for spares in self.spares)

    def greedy(self) -> list[int]:
        state, squares = self.start, []
        while state:
            after, _, square = self.moves[(state & -state).bit_length()]
            state &= after
            squares.append(square)
        return squares

    def placements(self, wanted: int) -> Iterator[list[int]]:
        """Every way to add this many queens."""
        if wanted == 0:
            yield []
            return
        full, moves, dead = self.start, self.moves, self.dead
        first, second, third, fourth = self.spares
        stack: list[tuple[int, int, int, int]] = []
        entered = state = full
        need, found, found_before, countdown = wanted, 0, 0, self.tick_every
        while True:
            carried = state + full
            if (carried & first).bit_count() >= need and (carried & second).bit_count() >= need:
                with_queen, without, square = moves[(state & -state).bit_length()]
                child = state & with_queen
                state &= without
                if need == 1:
                    found += 1
                    yield [frame[3] for frame in stack] + [square]
                    continue
                carried = child + full
                if (
                    (carried & first).bit_count() >= need - 1
                    and (carried & second).bit_count() >= need - 1
                    and (carried & third).bit_count() >= need - 1
                    and (carried & fourth).bit_count() >= need - 1
                    and dead.get(child, need) >= need
                ):
                    stack.append((entered, state, found_before, square))
                    entered = state = child
                    need, found_before = need - 1, found
                continue
            if not stack:
                return
            if found == found_before:
                dead[entered] = need
            if not (countdown := countdown - 1):
                countdown = self.tick_every
                self.clock.offer([frame[3] for frame in stack])
                self.tick()
                if len(dead) > self.memo_size:
                    dead.clear()
            entered, state, found_before, _ = stack.pop()
            need += 1

    def count(self, wanted: int) -> int:
        full, moves, tick, tick_every = self.start, self.moves, self.tick, self.tick_every
        first, second = self.spares[:2]
        layout = full & ((1 << first.bit_length()) - 1)
        if wanted < 2 or wanted > self.bound(full):
            return 1 if wanted == 0 else len(self.bits) if wanted == 1 else 0
        memos: list[dict[int, int]] = [{} for _ in range(wanted + 1)]
        stored = 0

        def ways(state: int, need: int) -> int:
            nonlocal stored
            total, rest = 0, need - 1
            memo = memos[rest]
            while True:
                with_queen, without, _ = moves[(state & -state).bit_length()]
                child = state & with_queen
                if rest == 1:
                    total += (child & layout).bit_count()
                else:
                    carried = child + full
                    if (carried & first).bit_count() >= rest <= (carried & second).bit_count():
                        known = memo.get(child)
                        if known is None:
                            known = memo[child] = ways(child, rest)
                        total += known
                state &= without
                if ((state + full) & first).bit_count() < need:
                    break
            stored += 1
            if not stored % tick_every:
                tick()
                if stored > self.memo_size:
                    stored = 0
                    for table in memos:
                        table.clear()
            return total

        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + wanted)  # it goes one call deeper for each queen
        try:
            return ways(full, wanted)
        finally:
            sys.setrecursionlimit(limit)
