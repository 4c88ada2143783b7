"""What can be drawn from the datasets or columns of a file, and under which names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from halocline_plot.errors import unknown
from halocline_plot.tables import matches

VELOCITY = ("vx", "vy", "vz")

FLOW_FIELDS = (*VELOCITY, "p")

# The one field of a case that does not name its fields. Its columns and extras carry no prefix.
UNNAMED_FIELD = "u"

MEAN = "_mean"

SYNONYMS = {"pressure": "p", "velocity": "speed", "vorticity": "vorticity_magnitude"}


@dataclass(frozen=True)
class Quantity:
    name: str
    components: tuple[str, ...] = ()  # The stored names of the vector whose magnitude it is.
    is_curl: bool = False  # Whether it is the vorticity normal to the plane that is drawn.

    @property
    def first_dataset(self) -> str:
        return self.components[0] if self.components else self.name

    @property
    def is_signed_vorticity(self) -> bool:
        return bool(re.fullmatch(r"vorticity(_[xyz])?", self.name))


@dataclass(frozen=True)
class Catalogue:
    stored: Sequence[str]
    suffix: str = ""  # That of the fields' own names: in an average, u is u_mean.
    has_curl: bool = True  # Whether the file has the neighbours that a vorticity needs.

    @property
    def velocity(self) -> tuple[str, ...]:
        """The components of a computed flow, or none."""
        names = tuple(name + self.suffix for name in VELOCITY if name + self.suffix in self.stored)
        return names if len(names) > 1 else ()

    def is_extra(self, name: str) -> bool:
        if of_field := re.fullmatch(r"(?:(.+)_)?(?:conductivity(?:_[xyz])?|flux_[xyz])", name):
            return (of_field[1] or UNNAMED_FIELD) in self.stored
        return name == "material" or (bool(self.velocity) and Quantity(name).is_signed_vorticity)

    def is_of_flow(self, quantity: Quantity) -> bool:
        """Whether it has no meaning in a body."""
        name = quantity.components[0] if quantity.components else quantity.name
        ending = "(_mean|_variance|_v[xyz]_covariance)?" if self.suffix else ""
        return quantity.is_curl or bool(re.fullmatch(rf"(v[xyz]|p){ending}|vorticity(_[xyz])?", name))

    def vectors(self) -> dict[str, tuple[str, ...]]:
        """Fluxes and the stored vorticity, with their components."""
        stems = [name[:-2] for name in self.stored if re.fullmatch(r"((.+_)?flux|vorticity)_x", name)]
        return {stem: tuple(f"{stem}_{a}" for a in "xyz" if f"{stem}_{a}" in self.stored) for stem in stems}

    def of_flow(self) -> list[Quantity]:
        if not self.velocity:
            return []
        curl = [Quantity("vorticity", is_curl=True)] if self.has_curl else []
        return [Quantity("speed", self.velocity), *curl]

    def choices(self) -> dict[str, Quantity]:
        """The default comes first. A stored name hides one that would be derived."""
        fields = [name for name in self.stored if name.endswith(self.suffix) and not self.is_extra(name)]
        own = [name for name in fields if name.removesuffix(self.suffix) not in FLOW_FIELDS]
        magnitudes = [
            Quantity("vorticity_magnitude" if stem == "vorticity" else stem, components)
            for stem, components in self.vectors().items()
        ]
        derived = {quantity.name: quantity for quantity in [*self.of_flow(), *magnitudes]}
        order = [*(own if self.velocity else fields), *(one.name for one in self.of_flow()), *self.velocity]
        known = derived | {name: Quantity(name) for name in self.stored}
        return {name: known[name] for name in [*order, *fields, *self.stored, *derived]}

    def find(self, wanted: str) -> Quantity | None:
        """By its name or a synonym. A line has no plane, so its vorticity in 3D is the magnitude."""
        choices = self.choices()
        synonyms = SYNONYMS | {"velocity" + self.suffix: "speed"}
        for name in (wanted, synonyms.get(wanted, wanted)):
            if quantity := choices.get(name) or choices.get(name + self.suffix):
                return quantity
        return None

    def choose(self, wanted: str | None) -> Quantity:
        if not wanted:
            return next(iter(self.choices().values()))
        if quantity := self.find(wanted):
            return quantity
        raise unknown("--field", wanted, self.choices())

    def matching(self, pattern: str) -> list[Quantity]:
        """It takes every name that `choose` does, and wildcards."""
        if quantity := self.find(pattern):
            return [quantity]
        choices = self.choices()
        if names := matches(pattern, choices) or matches(pattern + self.suffix, choices):
            return [choices[name] for name in names]
        raise unknown("--columns", pattern, choices)

    def select(self, field: str | None, patterns: Sequence[str]) -> list[Quantity]:
        """What --columns asks for, in its order, or else what --field does."""
        picked = dict.fromkeys(quantity for pattern in patterns for quantity in self.matching(pattern))
        return list(picked) or [self.choose(field)]
