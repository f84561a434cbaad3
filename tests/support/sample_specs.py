"""One small spec of each format. Each asks for `discount` in shop/cart.py, and then for `receipt`, which uses it."""

import json
from dataclasses import dataclass

DISCOUNT = "Add discount(amount, percent) to shop/cart.py"
RECEIPT = "Add receipt(amount, percent) to shop/cart.py, which uses discount"
TAKES_OFF = "discount(200, 10) returns 180"
SHOWS_TOTAL = "receipt(200, 10) returns 'Total: 180'"


@dataclass(frozen=True)
class Sample:
    path: str  # what to give to --spec
    files: dict[str, str]  # the first holds the tasks
    criteria: dict[str, tuple[str, ...]]  # the ids that each group must prove with a test
    shared: tuple[str, ...] = ()

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(self.criteria)

    @property
    def tasks_file(self) -> str:
        return next(iter(self.files))


_YAML = f"""\
specification:
  requirements:
    - id: REQ-001
      description: {DISCOUNT}
      acceptance_criteria:
        - id: AC-001-01
          given: an amount and a percent
          then: {TAKES_OFF}
    - id: REQ-002
      description: {RECEIPT}
      depends_on: [REQ-001]
      acceptance_criteria:
        - id: AC-002-01
          description: "{SHOWS_TOTAL}"
"""

_SPECKIT_TASKS = f"""\
# Tasks: Discounts

## Phase 1: User Story 1 - Take a percent off (Priority: P1)

### Tests, to be written first

- [ ] T001 [P] [US1] Write a failing test in tests/test_cart.py

### Implementation

- [ ] T002 [US1] {DISCOUNT}

## Phase 2: User Story 2 - Print a receipt (Priority: P2)

- [ ] T003 [US2] {RECEIPT}

## Phase 3: Polish

- [ ] T004 Run the whole test suite
"""

_SPECKIT_SPEC = f"""\
# Feature Specification: Discounts

### User Story 1 - Take a percent off (Priority: P1)

A shopper pays less in a sale.

**Acceptance Scenarios**:

1. **Given** a sale, **When** the price is worked out, **Then** {TAKES_OFF}

### User Story 2 - Print a receipt (Priority: P2)

**Acceptance Scenarios**:

1. **Given** a sale, **When** the shopper pays, **Then** {SHOWS_TOTAL}
"""

_KIRO_TASKS = f"""\
# Implementation Plan

- [ ] 1. Discounts
  - [ ] 1.1 {DISCOUNT}
    - Work in whole cents
    - _Requirements: 1.1_
  - [ ]* 1.2 Write unit tests for discount
    - **Validates: Requirements 1.1**

- [ ] 2. {RECEIPT}
  - _Requirements: 2.1_

- [ ] 3. Final checkpoint - Ensure all tests pass
"""

_KIRO_REQUIREMENTS = f"""\
# Requirements Document

### Requirement 1

**User Story:** As a shopper, I want to pay less in a sale.

#### Acceptance Criteria

1. WHEN there is a sale THEN {TAKES_OFF}

### Requirement 2: Receipts

#### Acceptance Criteria

1. WHEN the shopper pays THEN {SHOWS_TOTAL}
"""

_OPENSPEC_TASKS = f"""\
## 1. Discounts

- [ ] 1.1 {DISCOUNT}
  - [ ] Work in whole cents

## 2. Receipts

- [ ] 2.1 {RECEIPT}

## 3. Validation

- [ ] 3.1 Run the whole test suite
"""

_OPENSPEC_DELTA = f"""\
## ADDED Requirements

### Requirement: Sales
The cart SHALL take a percent off.

#### Scenario: Ten percent off
- **WHEN** there is a sale
- **THEN** {TAKES_OFF}

#### Scenario: Receipt
- **WHEN** the shopper pays
- **THEN** {SHOWS_TOTAL}
"""

_TASKS = [
    {
        "id": 1,
        "title": DISCOUNT,
        "testStrategy": TAKES_OFF,
        "status": "pending",
        "dependencies": [],
        "subtasks": [{"id": 1, "title": "Work in whole cents", "status": "pending", "dependencies": []}],
    },
    {"id": 2, "title": RECEIPT, "testStrategy": SHOWS_TOTAL, "status": "pending", "dependencies": [1]},
]

_STORIES = [
    {"id": name, "title": title, "acceptanceCriteria": [shows, "Typecheck passes"], "priority": at, "passes": False}
    for at, name, title, shows in [(1, "US-001", DISCOUNT, TAKES_OFF), (2, "US-002", RECEIPT, SHOWS_TOTAL)]
]

_STORY = f"""\
# Story 1.2: Discounts

## Acceptance Criteria

1. {TAKES_OFF}
2. {SHOWS_TOTAL}

## Tasks / Subtasks

- [ ] Task 1: {DISCOUNT} (AC: 1)
  - [ ] Work in whole cents
- [ ] Task 2: {RECEIPT} (AC: #2)
- [ ] Task 3: Run the whole test suite (AC: 1-2)
"""

_SUPERPOWERS = f"""\
# Discounts Implementation Plan

**Goal:** Shoppers pay less in a sale.

### Task 1: {DISCOUNT}

**Files:**
- Modify: `shop/cart.py:1-9`

- [ ] **Step 1: Write the failing test**

**Acceptance Criteria:** {TAKES_OFF}

- [ ] **Step 2: Commit**

### Task 2: {RECEIPT}

**Acceptance Criteria:**
- [ ] {SHOWS_TOTAL}
"""

_TODO = f"""\
# To do

- [ ] {DISCOUNT}
  - Acceptance: {TAKES_OFF}
- [ ] {RECEIPT}
  - [ ] Work in whole cents
"""

SAMPLES = {
    "xp-gate": Sample(
        "specification.yaml",
        {"specification.yaml": _YAML},
        {"REQ-001": ("AC-001-01",), "REQ-002": ("AC-002-01",)},
    ),
    "speckit": Sample(
        "specs/001-discounts",
        {"specs/001-discounts/tasks.md": _SPECKIT_TASKS, "specs/001-discounts/spec.md": _SPECKIT_SPEC},
        {"US1": ("US1-AC1",), "US2": ("US2-AC1",)},
    ),
    "kiro": Sample(
        ".kiro/specs/discounts",
        {".kiro/specs/discounts/tasks.md": _KIRO_TASKS, ".kiro/specs/discounts/requirements.md": _KIRO_REQUIREMENTS},
        {"1": ("1.1",), "2": ("2.1",)},
    ),
    "openspec": Sample(
        "openspec/changes/discounts",
        {
            "openspec/changes/discounts/tasks.md": _OPENSPEC_TASKS,
            "openspec/changes/discounts/proposal.md": "## Why\nShoppers ask for sales.\n\n## What Changes\n- Sales\n",
            "openspec/changes/discounts/specs/cart/spec.md": _OPENSPEC_DELTA,
        },
        {"1": (), "2": ()},
        shared=("S-ten-percent-off", "S-receipt"),
    ),
    "bmad": Sample("stories/1.2.story.md", {"stories/1.2.story.md": _STORY}, {"1": ("AC-1",), "2": ("AC-2",)}),
    "superpowers": Sample("plans/sale.md", {"plans/sale.md": _SUPERPOWERS}, {"1": ("1-AC1",), "2": ("2-AC1",)}),
    "checklist": Sample("plans/TODO.md", {"plans/TODO.md": _TODO}, {"item-1": ("AC-1",), "item-2": ()}),
    "taskmaster": Sample(
        ".taskmaster/tasks/tasks.json",
        {".taskmaster/tasks/tasks.json": json.dumps({"master": {"tasks": _TASKS}}, indent=2)},
        {"1": ("AC-1",), "2": ("AC-2",)},
    ),
    "ralph": Sample(
        "scripts/ralph/prd.json",
        {"scripts/ralph/prd.json": json.dumps({"project": "Shop", "userStories": _STORIES}, indent=2)},
        {"US-001": ("US-001-AC1",), "US-002": ("US-002-AC1",)},
    ),
}


def read_files(files, path=""):
    """The spec in these files, which map a path to text or bytes."""
    from gatewright.specs.reader import read_spec_in

    return read_spec_in(as_bytes(files).get, files, path)


def as_bytes(files):
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
