"""What every benchmark reports: our cost beside a peer's, from the same run."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    work: str
    ours: float
    peer: float
    unit: str
    peer_name: str
    target: float
    # speedup: peer/ours is at least the target. slowdown: ours/peer is at most the target.
    # share: ours/peer is at least the target.
    kind: Literal["speedup", "slowdown", "share"]

    @property
    def ratio(self) -> float:
        return self.peer / self.ours if self.kind == "speedup" else self.ours / self.peer

    @property
    def met(self) -> bool:
        return self.ratio <= self.target if self.kind == "slowdown" else self.ratio >= self.target

    def __str__(self) -> str:
        bound = "at most" if self.kind == "slowdown" else "at least"
        return (
            f"{self.work}\n"
            f"  {self.ours:.4g} {self.unit} against {self.peer:.4g} {self.unit} "
            f"({self.peer_name})\n"
            f"  {self.kind} {self.ratio:.2f}×, target {bound} {self.target:g}×: "
            f"{'met' if self.met else 'MISSED'}"
        )
