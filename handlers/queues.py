"""Who does each job. Every queue has its own worker, so a slow one delays no other."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from bot import jobs, upkeep
from bot.episodes import advising, thread
from bot.reports.generalising import generalise
from handlers.slack import catchup, delivery, events
from handlers.slack.commands import mentions
from handlers.slack.reports import digest
from handlers.slack.workspace import Workspace
from handlers.workers import Queue


def queues(workspace: Workspace, on_deaf: Callable[[], Awaitable[None]]) -> list[Queue]:
    bot, keep = workspace.bot, timedelta(days=workspace.settings.keep_days)
    return [
        Queue({jobs.TakeEvent: partial(events.take_event, workspace)}, slots=4, by_channel=True),
        Queue({jobs.AnswerMention: partial(mentions.answer_mention, workspace)}, slots=4),
        Queue(
            {
                jobs.Triage: lambda job: advising.advise(bot, job.episode),
                jobs.AwaitHindsight: lambda job: advising.advise_again(bot, job.episode),
            },
            slots=3,
        ),
        Queue(
            {
                jobs.PostCard: partial(delivery.post_card, workspace),
                jobs.Warn: partial(delivery.warn, workspace),
                jobs.Remind: partial(delivery.remind, workspace),
                jobs.Nudge: partial(delivery.nudge, workspace),
                jobs.Greet: partial(delivery.greet, workspace),
                jobs.Introduce: partial(delivery.introduce, workspace),
                jobs.SumUpStorm: partial(delivery.sum_up_storm, workspace),
            },
            slots=16,
            by_channel=True,
        ),
        Queue({jobs.EditCard: partial(delivery.edit_card, workspace)}, slots=2),
        Queue(
            {
                jobs.Diagnose: lambda job: advising.add_diagnosis(bot, job.episode),
                jobs.Settle: partial(thread.settle_doubt, bot),
            },
            slots=2,
        ),
        Queue(
            {
                jobs.SendDigest: partial(digest.send_digest, workspace),
                jobs.Generalise: partial(generalise, bot),
            },
            slots=2,
            by_channel=True,
        ),
        Queue({jobs.CatchUpThread: partial(catchup.catch_up_thread, workspace)}),
        Queue({jobs.Retain: lambda _: upkeep.retain(bot)}),
        Queue(
            {
                jobs.SyncChannels: lambda job: catchup.sync_channels(workspace, job.threads),
                jobs.CatchUp: lambda job: catchup.catch_up(workspace, job, on_deaf),
                jobs.Sweep: lambda _: upkeep.sweep(bot, keep),
            },
            slots=2,
            by_channel=True,
        ),
    ]
