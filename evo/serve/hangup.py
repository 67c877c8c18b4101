"""A server whose terminal is closed."""

import signal


def end_on_hangup() -> None:
    """Take SIGHUP for SIGTERM, or the server's runs would go on spending unseen. `nohup` still holds."""
    if signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
