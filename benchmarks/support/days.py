"""A long log, quickly: one day is decided by the real rules, and repeated with other files, ids and dates."""

import re
from datetime import timedelta

from msgspec.structs import replace

from benchmarks.support.teams import desks, working
from schemas import signals
from schemas.codec import parse
from schemas.log import hash_of
from schemas.signals import Signal
from streams.rules.ledger import Ledger
from tests.support.given import START

SIGNALS_A_DAY = 4_300

_ID = re.compile(rb'"(?:episode|intervention|lesson)":"([0-9a-f]{16})"')
_PREV = re.compile(rb'"prev":"[0-9a-f]*",')
_HEX = re.compile(rb'"([0-9a-f]{16})"')


class Days:
    """`events` counts those of the records given out."""

    def __init__(self):
        self.events, self._heads, self._days = 0, {}, {}
        everyone, ledger = desks("pod"), Ledger()
        work = [value for _, value in working(everyone, SIGNALS_A_DAY, 7, ledger=ledger) if value]
        # At night all work is merged, and what was to be quiet for a while has had its time.
        gone = (replace(desk.signal(), report=replace(desk.report(), seq=2**53, work=None)) for desk in everyone)
        ending = [*((body, 9) for body in gone), (signals.TimerDue(), 30 * 24)]
        night = [
            ledger.assume(SIGNALS_A_DAY + n, Signal(pod="pod", at=START + timedelta(hours=hours), body=body))
            for n, (body, hours) in enumerate(ending)
        ]
        ids = {found for value in work for found in _ID.findall(value)}
        self._work = [_template(value, ids) for value in work]
        self._night = [_template(value, ids) for value, _ in filter(None, night)]

    def day(self, pod, partition=0):
        """The night before, if the pod has had a day, and then the work of its next."""
        number = self._days[pod] = self._days.get(pod, -1) + 1
        for templates, day in ((self._night if number else (), number - 1), (self._work, number)):
            date = (START + timedelta(days=day)).date().isoformat().encode()
            for rest, time, events in templates:
                start = b'{"v":1,"pod":"%s","at":"%s%s","position":-1,' % (pod.encode(), date, time)
                head = self._heads.get(partition, "")
                value = b'%s"prev":"%s",%s' % (start, head.encode(), rest.replace(b"@", b"%04x" % day))
                self._heads[partition] = hash_of(value)
                self.events += events
                yield pod, value


def _template(value, ids):
    """`@` stands for the day's number, in every id and file name."""
    fields, rest = parse(value), _PREV.split(value, 1)[1].replace(b"module_", b"module@_")
    rest = _HEX.sub(lambda found: b'"@%s"' % found[1][4:] if found[1] in ids else found[0], rest)
    return rest, fields["at"][10:].encode(), len(fields["events"])
