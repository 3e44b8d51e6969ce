"""Fit a readout to many shards with Apache Spark, and then predict each of them.

Run it with spark-submit. See "TRAINING ON MANY MACHINES" in esn-recipes(7).
"""

import argparse
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from pyspark import RDD, SparkConf, SparkContext, SparkFiles

# A shard's text or sums, after its place in the order of the command line.
Piece = tuple[int, bytes]


def run(tool: str, arguments: list[str], data: bytes) -> bytes:
    """Run the copy of a tool that came with the job. If it fails, so does the task."""
    done = subprocess.run([SparkFiles.get(tool), *arguments], input=data, capture_output=True)
    messages = done.stderr.decode(errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{tool} ended with status {done.returncode}: {messages}")
    sys.stderr.write(messages)
    return done.stdout


def ship_tool(context: SparkContext, tool: str) -> None:
    path = shutil.which(tool)
    if path is None:
        sys.exit(f"{tool} is not on PATH; install esn on this machine")
    context.addFile(path)


def list_files(context: SparkContext, shards: list[str]) -> list[str]:
    """Each folder or pattern gives its files by name, since Spark lists them in any order."""
    found = [
        context.binaryFiles(shard, 1).map(lambda file, place=place: (place, file[0]))
        for place, shard in enumerate(shards)
    ]
    return [name for _, name in sorted(context.union(found).collect())]


def numbered(place: int, files: Iterable[tuple[str, bytes]]) -> Iterator[Piece]:
    return ((place, text) for _, text in files)


def in_order(pieces: Iterable[Piece]) -> bytes:
    return b"".join(sums for _, sums in sorted(pieces))


def merge_neighbours(sums: RDD[Piece]) -> RDD[Piece]:
    """One level of the tree. RDD.treeReduce would shuffle the order, on which folds depend."""
    pairs = sums.keyBy(lambda piece: piece[0] // 2).groupByKey((sums.getNumPartitions() + 1) // 2)
    return pairs.mapValues(lambda pair: run("esn-fit", ["--sums"], in_order(pair)))


def add_up(shards: RDD[Piece], spec: str, goal: list[str]) -> bytes:
    sums = shards.mapValues(
        lambda text: run("esn-fit", ["--sums", "--spec", SparkFiles.get(spec), *goal], text)
    )
    while sums.getNumPartitions() > 1:
        sums = merge_neighbours(sums)
    return in_order(sums.collect())


def predict(shards: RDD[Piece], readout: str, options: list[str]) -> RDD[bytes]:
    return shards.flatMap(
        lambda shard: run("esn-apply", [*options, SparkFiles.get(readout)], shard[1]).splitlines()
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path, help="a local file from esn-gen")
    parser.add_argument("readout", type=Path, help="the local file to write")
    parser.add_argument("predictions", help="a new folder, which gets a part for each shard")
    parser.add_argument("shards", nargs="+", help="files or folders that every executor can read")
    for name, purpose in {
        "--fit": "esn-fit's options for each shard, such as --target",
        "--solve": "esn-fit's options for the merged sums, such as --ridge",
        "--apply": "esn-apply's options",
    }.items():
        parser.add_argument(name, type=shlex.split, default=[], metavar="OPTIONS", help=purpose)
    return parser.parse_args()


def main() -> None:
    job = parse_arguments()
    with SparkContext(conf=SparkConf().setAppName("esn")) as context:
        ship_tool(context, "esn-fit")
        ship_tool(context, "esn-apply")
        context.addFile(str(job.spec))
        # Whole files, a partition each: a split or shuffled file would be another sequence.
        names = list_files(context, job.shards)
        files = context.union([context.binaryFiles(name, 1) for name in names])
        shards = files.mapPartitionsWithIndex(numbered)

        sums = add_up(shards, job.spec.name, job.fit)
        run("esn-fit", [*job.solve, "--output", str(job.readout)], sums)
        context.addFile(str(job.readout))
        predict(shards, job.readout.name, job.apply).saveAsTextFile(job.predictions)


if __name__ == "__main__":
    main()
