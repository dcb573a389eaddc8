"""The schedule, as HAMR writes it. Hyperstep reads this file and never runs it."""


def schedule(*slots):
    return slots


source = (2, 100_000_000, True)
left = (3, 200_000_000, True)
right = (4, 100_000_000, True)
clock = (5, 100_000_000, True)
pad = (0, 500_000_000, False)

user_schedule = schedule(source, left, right, clock, pad)
