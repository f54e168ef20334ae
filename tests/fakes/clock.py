from datetime import datetime, timedelta


class FakeClock:
    """Stands still until it is told that time has passed."""

    def __init__(self):
        self.now = datetime.fromisoformat("2026-03-04T10:00:00+08:00")

    def __call__(self):
        return self.now

    def skip(self, **length):
        self.now += timedelta(**length)
