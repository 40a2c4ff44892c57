#!/usr/bin/env python3
"""Stands in for codex, claude or gemini, by the name that it is run under.

It writes how it was run to $HOME/NAME.json. It clicks #save, and then says that it is done.
"""

import json
import os
import sys
from pathlib import Path


def main() -> int:
    name, prompt = Path(sys.argv[0]).name, sys.stdin.read()
    seen = {
        "arguments": sys.argv[1:],
        "variables": list(os.environ),
        "folder": str(Path.cwd()),
        "files": [file.name for file in Path.cwd().iterdir()],
        "prompt": prompt,
    }
    (Path.home() / f"{name}.json").write_text(json.dumps(seen))
    if "signed-out" in prompt:
        print(json.dumps({"type": "result", "is_error": True, "result": "Not logged in"}))
        return 1

    click = {"reason": "It saves.", "tool": "browser_click", "arguments": {"target": "#save"}}
    answer = json.dumps({"answer": "Saved."} if '{"result":' in prompt else click)
    usage = {"input_tokens": 11, "output_tokens": 3}
    if name == "codex":
        item = {"type": "agent_message", "text": answer}
        print(json.dumps({"type": "item.completed", "item": item}))
        print(json.dumps({"type": "turn.completed", "usage": usage}))
    elif name == "claude":
        fenced = f"```json\n{answer}\n```"
        print(json.dumps({"type": "result", "is_error": False, "result": fenced, "usage": usage}))
    else:
        stats = {"models": {"gemini": {"tokens": {"prompt": 11, "total": 14}}}}
        print(json.dumps({"response": answer, "stats": stats}, indent=2))
    return 0


if __name__ == "__main__":
    sys.exit(main())
