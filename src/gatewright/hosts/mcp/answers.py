"""Makes a command's JSON fit for a host's model to read."""

import hashlib
import json
from pathlib import Path
from typing import Any

from gatewright.domain.text import shortened
from gatewright.hosts.setup.plan import worktrees
from gatewright.repo.git import Repo
from gatewright.workspace.cache import forget_old

# Hosts cut a long answer short, and their model would have to type a long prompt out again for its subagent.
_ANSWER_LIMIT = 9000
_LOG_LIMIT = 2000


def answer(fields: dict[str, Any]) -> str:
    if fields.get("prompt") and len(_written(fields).encode()) > _ANSWER_LIMIT:
        pointer = f"Your prompt is the file {_kept(fields['prompt'])}. Read it to its end, and do what it says."
        fields = {**fields, "prompt": pointer}
        if "log" in fields:
            fields["log"] = shortened(fields["log"], _LOG_LIMIT)
    return _written(fields)


def _written(fields: dict[str, Any]) -> str:
    """A model copies text better than escapes."""
    return json.dumps(fields, indent=1, ensure_ascii=False).encode(errors="replace").decode()


def _kept(prompt: str) -> Path:
    """Beside the worktrees, where a host may read."""
    folder, content = worktrees(Repo.find(Path.cwd())) / "prompts", prompt.encode(errors="replace")
    folder.mkdir(parents=True, exist_ok=True)
    forget_old(folder)
    file = folder / f"{hashlib.sha256(content).hexdigest()[:16]}.md"
    file.write_bytes(content)
    return file
