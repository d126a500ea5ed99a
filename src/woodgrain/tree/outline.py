"""One tree as questions and answers: what its printed rules, paths and plots are made from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.words import counted
from woodgrain.tree.trees import Trees
from woodgrain.tree.wording import Wording

# Deeper branches continue further down the page, so the text grows only with the nodes.
_MOST_INDENTS = 16
_ANSWER_DIGITS = 6


@dataclass(frozen=True)
class Outline:
    tree: Trees  # of one tree
    classes: Array | None  # None for a numeric target
    wording: Wording

    def is_leaf(self, node: int) -> bool:
        return bool(self.tree.arrays.nodes["child"][node] == 0)

    def question(self, node: int) -> tuple[str, int, int]:
        """A cut's question, and the nodes that "yes" and "no" lead to."""
        text, yes_is_left = self.wording.question(*self.tree.cut(node))
        left = int(self.tree.arrays.nodes["child"][node])
        return (text, left, left + 1) if yes_is_left else (text, left + 1, left)

    def likeliest(self, node: int) -> int:
        """The class that a node favours; 0 where it holds a number."""
        return int(self.tree.values[node].argmax())

    def answer(self, node: int) -> str:
        """A node's class and its probability, or its number, and the training rows behind it."""
        weight, values = self.tree.weights[node], self.tree.values[node]
        rows = counted(int(weight), "row") if weight.is_integer() else f"weight {weight:.3g}"
        if self.tree.means is None:
            return f"{self._class_name(self.likeliest(node))} ({values.max():.0%}; {rows})"
        number = self._answer_wording.number(values[0])
        if self.tree.outputs is None:
            return f"{number} ({rows})"
        if self.classes is None:
            return f"{number} to the sum ({rows})"
        label = self.tree.outputs[0] if self.tree.n_summed > 1 else -1
        return f"{number} to the score of {self._class_name(label)} ({rows})"

    @cached_property
    def _answer_wording(self) -> Wording:
        """No row's path depends on a node's number, so it is rounded even where cuts are exact.

        It keeps its whole part, and further digits where the tree's numbers lie close together.
        """
        if self.wording.digits is not None:
            return self.wording
        largest, span = np.abs(self.tree.values).max() or 1, np.ptp(self.tree.values)
        shared = max(np.log10(largest / (span or largest)), 0)
        digits = max(_ANSWER_DIGITS + shared, np.log10(largest) + 1)
        return replace(self.wording, digits=int(min(digits, 17)))

    def _class_name(self, label: int) -> str:
        return repr(str(np.asarray(self.classes)[label]))[1:-1]

    @property
    def _verb(self) -> str:
        return "answer" if self.tree.outputs is None else "add"

    def rules(self, max_depth: int | None) -> str:
        lines, asked, blocks = [], [], [(0, 0)]
        for root, root_depth in blocks:  # this list grows as deep branches are put off
            lines += [""] if root else []
            waiting = [(root, root_depth, f"({root}) " if root else "", "")]
            while waiting:
                node, depth, lead, indent = waiting.pop()
                if self.is_leaf(node):
                    lines.append(f"{lead}{self._verb} {self.answer(node)}")
                elif depth == max_depth:
                    leaning = "leaning to" if self._verb == "answer" else "which on average add"
                    lines.append(f"{lead}more questions, {leaning} {self.answer(node)}")
                elif depth - root_depth == _MOST_INDENTS:
                    lines.append(f"{lead}go on at ({node}), below")
                    blocks.append((node, depth))
                else:
                    text, yes, no = self.question(node)
                    asked.append(node)
                    lines.append(f"{lead}{text} ?")
                    waiting.append((no, depth + 1, f"{indent}└─ no: ", f"{indent}   "))
                    waiting.append((yes, depth + 1, f"{indent}├─ yes: ", f"{indent}│  "))
        return "\n".join([*lines, *self._footnotes(asked)])

    def path(self, leaf: int, row: Floats) -> str:
        """The questions that led `row` to `leaf`, each with the row's own values."""
        parents, nodes = self.tree.parents, [leaf]
        while nodes[-1]:
            nodes.append(int(parents[nodes[-1]]))
        lines, exact = [], replace(self.wording, digits=None)
        for node, child in zip(nodes[:0:-1], nodes[-2::-1], strict=True):
            text, yes, _ = self.question(node)
            cells = ", ".join(exact.cell(column, row[column]) for column in self.tree.cut(node)[1])
            lines += [f"{text} ?", f"  {'yes' if child == yes else 'no'}: {cells}"]
        return "\n".join([*lines, f"So: {'add ' * (self._verb == 'add')}{self.answer(leaf)}"])

    def _footnotes(self, asked: list[int]) -> list[str]:
        columns = np.unique(np.concatenate([[], *(self.tree.cut(node)[1] for node in asked)]))
        notes = self.wording.footnotes(columns.astype(int))
        if self.wording.digits is not None and asked:
            notes.append("Numbers are rounded, so a row close to a cut may go the other way.")
        return ["", *notes] if notes else []
