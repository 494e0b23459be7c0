"""`crowdui pilot`."""

import json
import shlex
from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.files import as_path, protect_inputs, write_files
from crowdui.cli.inputs import parse_arms


@click.command(short_help="Match the arms of a pilot in expected bonus, and try it on simulated workers.")
@click.argument("designs", nargs=-1, required=True, metavar="[NAME=]DESIGN...")
@click.option("--max-bonus", type=int, metavar="CENTS", help="For one answer.  [default: each design's own limit]")
@click.option("--scored", type=int, help="Scored answers in a sitting, for a multiplicative bonus.  [default: 4]")
@click.option("--out", type=click.Path(path_type=Path), default="pilot", show_default=True, help="The folder to write.")
@click.option("--simulate", is_flag=True, help="Also write simulated answers, and their truth.")
@click.option("--items", type=int, help="Simulated items.  [default: 200]")
@click.option("--workers", type=int, help="Simulated answers for each item in each arm.  [default: 50]")
@click.option("--pool", type=int, help="Simulated people in each arm.  [default: --workers]")
@click.option("--noise", metavar="E", help="Their true noise, if not the first design's.")
@click.option("--samples", metavar="N|A-B", help="Their true numbers of samples, if not the first design's.")
@click.option("--hard-items", metavar="SHARE", help="The share of items that mislead them, if not the first design's.")
@click.option("--bias", metavar="SD", help="How far they lean to labels, in log odds. 1 is strong.")
@click.option("--spammers", metavar="SHARE", help="The share of them who ignore the item.")
@click.option("--seed", type=int, help="The same seed gives the same answers.  [default: 0]")
def command(
    designs: tuple[str, ...], max_bonus: int | None, scored: int | None, out: Path, simulate: bool, **options: Any
) -> None:
    """Write each DESIGN again with its bonus scaled, so that workers expect the same pay in every arm.

    One design alone gets the plain question beside it. Given a study.toml, this also writes pilot.toml: the same
    study, with the matched arms.
    """
    from crowdui.design.design_file import to_json
    from crowdui.pilot.dry_run import USUAL_ITEMS, pilot_file_text
    from crowdui.study.sources import files_in, resolved
    from crowdui.tables.write import csv_text

    crowd = {name: value for name, value in options.items() if value is not None}
    if crowd and not simulate:
        raise click.UsageError(f"--{next(iter(crowd)).replace('_', '-')} describes a simulation. Add --simulate.")
    given, out = resolved(parse_arms(designs) or {}), as_path(out)
    arms = crowdui.match_bonuses(given, max_bonus=max_bonus, scored=scored)
    paths = {name: out / f"{name}.json" for name in arms}
    files: dict[Path, str | bytes] = {paths[name]: to_json(design) for name, design in arms.items()}
    answers, truth = out / "simulated-answers.csv", out / "simulated-truth.csv"
    if simulate:
        simulated = crowdui.simulate_pilot(arms.study or arms, **{"items": USUAL_ITEMS, **crowd})
        files |= dict(zip((answers, truth), map(csv_text, simulated), strict=True))
    study = out / "pilot.toml"
    if isinstance(given, crowdui.Study) and given.path and not study.exists():  # an earlier one may be edited
        files[study] = pilot_file_text(given.path, paths, out)
    protect_inputs(files, files_in(given))
    write_files(files)

    click.echo(f"{arms.summary()}\n\nWrote {', '.join(map(str, files))}.")
    if study in files:
        serve = shlex.join(map(str, ("crowdui", "serve", study, "--db", out / "pilot.db")))
        click.echo(f"\nTo run the pilot:\n{serve}")
    else:
        if study.exists():
            click.echo(f"{study} was there already, and is unchanged. Delete it to have it written again.")
        click.echo("\nTo run the pilot, end your study.toml with this, in place of its `design` line:\n[arms]")
        for name, path in paths.items():
            click.echo(f'"{name}" = {json.dumps(path.as_posix(), ensure_ascii=False)}')
    if simulate:
        each = [word for path in paths.values() for word in ("--design", path)]
        words = ("crowdui", "report", answers, *each, "--truth", truth)
        click.echo(f"\nTo see the simulated pilot:\n{shlex.join(map(str, words))}")
