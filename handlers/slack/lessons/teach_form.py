"""The Resolve & teach modal, and reading back what was typed into it."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from bot.teaching.form import LISTS, MOST_STEPS, TEXTS
from handlers import phrases
from handlers.slack.blocks import (
    Block,
    actions,
    button,
    choice,
    context,
    divider,
    field,
    modal,
    text_box,
    typed,
)
from handlers.slack.ids import Action, Modal
from handlers.slack.markup import person, readers, text
from memory.records.audience import WORKSPACE
from memory.records.form import Form, Lesson, Step
from memory.records.record import Grade

NOT_TRIED = "not_tried"
GRADES = {Grade.RIGHT: "Right", Grade.PARTLY: "Partly right", Grade.WRONG: "Wrong"}
# Label and placeholder.
EXTRAS = {
    "title": ("Title", ""),
    "service": ("Service", ""),
    "symptoms": ("What was seen", "Errors, readings, what users noticed"),
    "trigger": ("Trigger", "The change or event that set it off"),
    "wrong_diagnoses": ("Wrong diagnoses", "What was blamed by mistake, one a line"),
    "lesson": ("Lesson", "What you would tell the next person"),
    "guardrails": ("Guardrails", "What would have stopped it, one a line"),
    "action_items": ("Action items", "One a line"),
    "runbook": ("Runbook", "A link"),
}
IDENTITY = ("title", "service", "symptoms")  # these lead the form when there is no alert


class Layout(BaseModel, frozen=True):
    """Travels with the modal, as its private metadata."""

    form: str
    rows: int  # of steps, blank ones included
    expanded: bool = False


def first_layout(form: Form) -> Layout:
    steps = len(form.shown.steps)
    rows = min(MOST_STEPS, steps + 1 if steps else 2)
    return Layout(form=form.id, rows=rows, expanded=bool(form.incident))


def teach_modal(form: Form, lesson: Lesson, layout: Layout) -> Block:
    blocks = []
    if form.episode and not form.incident:
        false_alarm = button("False alarm", Action.FALSE_ALARM, form.episode)
        cleared = button("Cleared by itself", Action.SELF_CLEARED, form.episode)
        about = context(text(form.shown.title, 150))  # from Home or a digest, no thread shows it
        blocks += [about, actions(false_alarm, cleared), divider()]
    leading = () if form.episode else IDENTITY
    required = ("title",) if form.incident else ("title", "symptoms")
    blocks += [_text_field(name, lesson, name in required) for name in leading]
    for index, step in enumerate(_rows(lesson, layout)):
        blocks += _step(index, step, layout.expanded)
    add = button("Add an attempt", Action.ADD_STEP) if layout.rows < MOST_STEPS else None
    more = None if layout.expanded else button("Commands and more", Action.MORE_FIELDS)
    blocks += [actions(add, more), divider()] if add or more else [divider()]
    blocks.append(field("root_cause", "Root cause", text_box(lesson.root_cause, multiline=True)))
    if form.advised:
        grades = choice("radio_buttons", GRADES, lesson.grade)
        blocks.append(field("grade", "The card's advice was", grades, optional=False))
    if layout.expanded:
        blocks += [
            _text_field(name, lesson, name == "title") for name in EXTRAS if name not in leading
        ]
    blocks += _audience(form)
    metadata = layout.model_dump_json()
    submit = "Confirm" if form.draft else "Save"
    return modal(_title(form), blocks, submit=submit, id=Modal.TEACH, metadata=metadata)


def _title(form: Form) -> str:
    if form.incident:
        return f"{'Review' if form.draft else 'Edit'} {form.incident}"
    return "Resolve & teach" if form.episode else "Teach an incident"


def _rows(lesson: Lesson, layout: Layout) -> list[Step]:
    return [*lesson.steps, *[Step()] * (layout.rows - len(lesson.steps))]


def _text_field(name: str, lesson: Lesson, required: bool) -> Block:
    label, placeholder = EXTRAS[name]
    box = text_box(getattr(lesson, name), placeholder, name in (*LISTS, "symptoms"))
    return field(name, label, box, optional=not required)


def _step(index: int, step: Step, expanded: bool) -> Iterator[Block]:
    if step.tried_by:
        said = f": “{text(step.said, 500)}”" if step.said else ""
        yield context(f"From {person(step.tried_by)} in the thread{said}")
    if step.origin:
        outcomes = phrases.OUTCOMES | {NOT_TRIED: "Not tried"}
        marks = choice("radio_buttons", outcomes, step.outcome or NOT_TRIED)
        marks["action_id"] = Action.MARK_STEP
        label = step.action if step.tried_by else f"{step.origin}: {step.action}"
        marking = field(f"outcome:{index}", f"{index + 1}. {label}", marks, optional=False)
        yield marking | {"dispatch_action": True}
        if not step.outcome:
            return
        if expanded:
            yield field(f"action:{index}", "As a card will word it", text_box(step.action))
    else:
        hint = "Empty this to remove it." if step.number is not None else ""
        box = text_box(step.action, "Restarted the workers")
        yield field(f"action:{index}", f"{index + 1}. What was tried", box, hint=hint)
        outcome = choice("static_select", phrases.OUTCOMES, step.outcome)
        yield field(f"outcome:{index}", "How it went", outcome)
    yield field(f"why:{index}", "Why", text_box(step.why, "What happened next"))
    if expanded or step.command:
        yield field(f"command:{index}", "Command", text_box(step.command))
    if expanded:
        yield field(f"caveat:{index}", "Caveat", text_box(step.caveat, "Fixed it, but…"))


def _audience(form: Form) -> Iterator[Block]:
    if form.audience == WORKSPACE:
        yield context(":eyes: Everyone in this workspace will see this lesson.")
        return
    alone = " No card uses it until it is published." if form.audience == form.by else ""
    yield context(f":lock: Only {readers(form.audience)} will see this lesson.{alone}")
    offer = choice("checkboxes", {"yes": "Also publish it to the workspace, after a preview"})
    yield field("publish", "Let other channels learn from it", offer)


def read_lesson(form: Form, view: Mapping[str, Any]) -> Lesson:
    """A field that wasn't on show keeps the value that the form opened with."""
    values, layout = typed(view), Layout.model_validate_json(view["private_metadata"])
    steps = []
    for index, shown in enumerate(_rows(form.shown, layout)):
        step = {name: values.get(f"{name}:{index}", value) for name, value in shown}
        if step["outcome"] in ("", NOT_TRIED):
            step["outcome"] = None
        steps.append(step)
    texts = {name: values.get(name, getattr(form.shown, name)) for name in TEXTS + LISTS}
    grade = values.get("grade") or form.shown.grade
    return Lesson.model_validate(texts | {"steps": steps, "grade": grade})
