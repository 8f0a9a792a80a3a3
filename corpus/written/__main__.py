"""Check written dialogues, and turn them into logs and schema files."""

import argparse
import json
import sys
from pathlib import Path

from corpus.written import read
from jodem_dst.data.dialogues import Conversation
from jodem_dst.errors import JodemError


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m corpus.written", description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    parser.add_argument("--out", type=Path, help="write NAME.jsonl and NAME.schema.json here")
    arguments = parser.parse_args(argv)
    try:
        conversations = read(arguments.files)
    except (JodemError, OSError) as error:
        sys.exit(str(error))
    groups: dict[str, list[Conversation]] = {}
    for conversation in conversations:
        assert conversation.schema
        groups.setdefault(conversation.schema.name, []).append(conversation)
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
        for name, group in groups.items():
            assert group[0].schema
            schema = group[0].schema.model_dump_json(indent=1, exclude_defaults=True)
            log = "".join(json.dumps(conversation.to_log()) + "\n" for conversation in group)
            (arguments.out / f"{name}.schema.json").write_text(schema, "utf-8")
            (arguments.out / f"{name}.jsonl").write_text(log, "utf-8")
    turns = sum(len(conversation.turns) for conversation in conversations)
    print(f"{len(groups)} schemas, {len(conversations)} dialogues, {turns} user turns")


if __name__ == "__main__":
    main()
