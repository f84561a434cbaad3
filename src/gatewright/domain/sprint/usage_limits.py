"""An agent's limit with a known end. It is in the log, so a wait outlives the process that began it."""

from msgspec import Struct

from gatewright.domain.settings.schema import SprintSettings
from gatewright.domain.sprint.budget import duration

_BELIEVED = 3  # how many ends in a row, however long they take
_LONGEST_GAP = 300


class UsageLimit(Struct, frozen=True):
    until: float
    since: float
    times: int = 1  # how often the agent has named an end, with no answer between

    def too_long(self, settings: SprintSettings, now: float) -> str:
        """Why it is not waited out, if it is not. A provider that keeps naming another end is simply down."""
        if self.until - now > settings.limit_wait:
            return f"is at a limit for {duration(self.until - now)}, which is longer than `limit_wait` under [sprint]"
        if self.times > _BELIEVED and self.until - self.since > settings.outage_wait:
            return f"has put off the end of its limit {self.times - 1} times"
        return ""


def after(earlier: UsageLimit | None, until: float, now: float) -> UsageLimit:
    if earlier is None:
        return UsageLimit(until, now)
    if earlier.until > now:  # calls that were under way together meet the same limit
        return UsageLimit(max(until, earlier.until), earlier.since, earlier.times)
    return UsageLimit(max(until, now + min(2**earlier.times, _LONGEST_GAP)), earlier.since, earlier.times + 1)
