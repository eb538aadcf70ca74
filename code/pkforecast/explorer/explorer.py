"""What an author specifies: a drawing function and its sliders."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from pkforecast.explorer.slider import Slider

State = tuple[int, ...]  # the position of each slider


@dataclass(frozen=True)
class Explorer:
    """The arguments of `explore`, checked."""

    draw: Callable[..., str | None]
    sliders: dict[str, Slider]
    alt: str
    panels: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.alt, str) or not self.alt.strip():
            raise ValueError("Give alt='...': what the figure shows, for those who cannot see it.")
        if not isinstance(self.panels, int) or self.panels < 1:
            raise ValueError(f"panels must be a whole number, 1 or more; got {self.panels!r}.")
        if not self.sliders:
            raise ValueError("Give at least one slider, such as dose=Slider('Dose', [100, 200]).")
        for name, slider in self.sliders.items():
            if not isinstance(slider, Slider):
                raise ValueError(f"{name} must be a Slider(label, values); got {slider!r}.")

    @property
    def default(self) -> State:
        return tuple(slider.start for slider in self.sliders.values())

    def states(self) -> list[State]:
        """Every combination of positions, with the last slider changing fastest."""
        return list(product(*(range(len(slider.values)) for slider in self.sliders.values())))

    def arguments(self, state: State) -> dict[str, Any]:
        pairs = zip(self.sliders.items(), state, strict=True)
        return {name: slider.values[position] for (name, slider), position in pairs}

    def name(self, state: State) -> str:
        """The state as an error message gives it."""
        return ", ".join(f"{name}={value}" for name, value in self.arguments(state).items())
