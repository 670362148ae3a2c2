"""Rebuild docs/course.md from the lessons: python -m scripts.build_guide"""

from pathlib import Path

from dashboard import course

TARGET = Path(__file__).parent.parent / "docs" / "course.md"
ADDRESS = "http://localhost:8501"

OPENING = f"""# The course, week by week

For each lesson: its main question, the usual wrong answer put right, and its experiments. An experiment's link opens
on the question, with the verdict still to come. The links are for `{ADDRESS}`, so put your server's
address in its place. [Teaching with it](teaching.md) covers the projector and the room.

This page is made from the lessons by `python -m scripts.build_guide`.
"""


def guide() -> str:
    parts = [OPENING]
    for chapter, members in course.chapters().items():
        parts.append(f"## {chapter.weeks}: {chapter.title}\n")
        for entry in members:
            lesson, page = entry.lesson, f"{ADDRESS}/{entry.lesson.slug}"
            parts.append(f"### [{entry.label}]({page})\n\n**{lesson.question}** {lesson.slip}\n")
            asked = enumerate(lesson.experiments, 1)
            parts.append("".join(f"- {e.question} [{e.expected}]({page}?experiment={k})\n" for k, e in asked))
    return "\n".join(parts)


if __name__ == "__main__":
    TARGET.write_text(guide(), encoding="utf-8", newline="\n")
