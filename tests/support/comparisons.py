"""A table of our values beside their references."""


class Comparisons:
    def __init__(self):
        self.any_missed = False
        print("| Case | Ours | Reference | Difference | Allowed |\n| --- | ---: | ---: | ---: | ---: |")

    def add(self, name, value, reference, allowed):
        difference = value / reference - 1
        is_missed = not abs(difference) <= allowed
        self.any_missed |= is_missed
        row = f"| {name} | {value:.5g} | {reference} | {difference:+.2%} | {allowed:.1%} |"
        print(row + " MISSED" if is_missed else row)
