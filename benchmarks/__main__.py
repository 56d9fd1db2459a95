"""Run the named benchmarks, or all of them, and print Markdown tables."""

import click

from benchmarks import (
    accuracy,
    drift,
    engines,
    everyday,
    headline,
    importance,
    scale,
    shapes,
    small,
    sql_shapes,
    standalone,
)

BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        headline.tabular,
        headline.text,
        everyday.everyday,
        small.small,
        shapes.shapes,
        shapes.sparse,
        shapes.real_text,
        shapes.kinds,
        shapes.jobs,
        sql_shapes.sql_shapes,
        scale.memory,
        scale.growth,
        accuracy.accuracy,
        accuracy.flights,
        accuracy.semi_supervised,
        importance.importance,
        drift.drift,
        standalone.training_in_sql,
        engines.engines,
    )
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    for name in names or BENCHMARKS:
        BENCHMARKS[name]()


if __name__ == "__main__":
    main()
