"""hedgerow as a process: start-up, caches, threads, signals, pipes, terminals and Dask."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import oracles
import pytest

import hedgerow as hr
from hedgerow import parallel
from hedgerow.cli import main

COMMAND = [sys.executable, "-m", "hedgerow"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def python(code, **environment):
    line = [sys.executable, "-c", code]
    return subprocess.run(
        line, env=os.environ | environment, capture_output=True, text=True, check=True
    ).stdout


def test_import_and_help_load_no_heavy_library():
    code = """
import sys, hedgerow.cli
try: hedgerow.cli.main(["cluster", "--help"])
except SystemExit: print(sorted({"numpy", "numba", "pandas", "rich", "scipy"} & set(sys.modules)))
"""
    assert python(code).endswith("[]\n")


def test_every_public_name_resolves():
    assert all(getattr(hr, name) for name in hr.__all__)


def test_a_second_run_compiles_nothing():
    code = """
from numba.core import event
from hedgerow import parallel
from hedgerow.cli import main
with event.install_recorder("numba:compile") as recorder:
    main(["report", "example:breast-cancer", "--quiet", "-o", __import__("os").devnull])
print(len(recorder.buffer))
"""
    assert "0\n" in (python(code) for _ in range(2))


def test_it_runs_where_no_cache_can_be_written():
    # Permissions do not bind root, so make numba's own test of each folder fail.
    code = """
from numba.core import caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import hedgerow as hr
from hedgerow.core.distinct import _hash
print(hr.cluster(hr.Hypergraph([[1, 2], [3, 4]]), 2).labels, type(_hash._cache).__name__)
"""
    assert python(code) == "[0 0 1 1] NullCache\n"


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_truncated_cache_file_is_compiled_again(tmp_path, ending):
    code = """
import numpy as np
from hedgerow.core.distinct import _hash, row_hashes
print(row_hashes(np.arange(2), np.zeros(1, int))[0], len(_hash.stats.cache_hits))
"""
    first = python(code, NUMBA_CACHE_DIR=str(tmp_path))
    (file,) = tmp_path.rglob(f"*_hash*.{ending}")
    file.write_bytes(file.read_bytes()[:-50])
    assert first == python(code, NUMBA_CACHE_DIR=str(tmp_path)) == f"{0xE220A8397B1DCDAF} 0\n"
    assert python(code, NUMBA_CACHE_DIR=str(tmp_path)).endswith(" 1\n")


def test_the_users_own_thread_limit_changes_nothing():
    from threadpoolctl import threadpool_limits

    ring = hr.Hypergraph([[(at + step) % 390 for step in range(5)] for at in range(390)])
    outside = hr.spectral_embedding(ring, 5)
    with threadpool_limits(2):
        assert hr.spectral_embedding(ring, 5).equals(outside)


def labels_of_blobs(_=None):
    return hr.cluster(oracles.blobs(0, 1500, 8, 4, spread=1)[0], 4).labels


def test_two_threads_at_once_get_the_same_result():
    from threadpoolctl import threadpool_info

    expected = labels_of_blobs()
    limits = threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        assert all((labels == expected).all() for labels in pool.map(labels_of_blobs, range(2)))
    assert threadpool_info() == limits


def test_any_thread_can_hold_blas_to_one_thread():
    from threadpoolctl import threadpool_info, threadpool_limits

    from hedgerow.parallel import serial_libraries

    def inside():
        with serial_libraries():
            return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as pool, threadpool_limits(2):
        before = threadpool_info()
        assert inside() == pool.submit(inside).result() == inside() == {1}
        assert threadpool_info() == before


@posix_only
def test_it_works_after_a_fork():
    code = """
import multiprocessing, numpy as np, hedgerow as hr
def labels(): return hr.cluster(np.random.default_rng(0).random((1000, 5)), 3).labels
first = labels()
with multiprocessing.get_context("fork").Pool(1) as pool:
    print((pool.apply_async(labels).get(60) == first).all())
"""
    assert python(code, OPENBLAS_NUM_THREADS="2") == "True\n"


@posix_only
def test_a_terminal_shows_progress_and_ctrl_c_leaves_the_output(tmp_path):
    import pty

    np.save(tmp_path / "big.npy", np.random.default_rng(0).random((400_000, 32), np.float32))
    (tmp_path / "out.csv").write_text("precious")
    terminal, other_end = pty.openpty()
    words = ["cluster", "big.npy", "--method", "spectral", "--search", "exact", "-o", "out.csv"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        COMMAND + words, cwd=tmp_path, stderr=other_end, env=environment
    ) as child:
        os.close(other_end)
        shown = b""
        while b"Finding neighbours" not in shown:
            shown += os.read(terminal, 4096)
        child.send_signal(signal.SIGINT)
        with pytest.raises((OSError, EOFError)):
            while chunk := os.read(terminal, 4096):
                shown += chunk
            raise EOFError
    os.close(terminal)
    assert child.returncode == 130
    assert b"Traceback" not in shown
    assert sorted(path.name for path in tmp_path.iterdir()) == ["big.npy", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "precious"


@posix_only
def test_ctrl_c_stops_a_barcode_and_its_helper(tmp_path):
    import psutil

    points = np.random.default_rng(0).random((3000, 6))
    np.save(tmp_path / "far.npy", abs(points[:, None] - points).sum(axis=2))
    with subprocess.Popen(
        [*COMMAND, "barcode", "far.npy", "--as", "distances"], cwd=tmp_path
    ) as child:
        while not (
            helpers := [x for x in psutil.Process(child.pid).children() if "-P" in x.cmdline()]
        ):
            assert child.poll() is None
        child.send_signal(signal.SIGINT)
    assert child.returncode == 130
    with suppress(psutil.NoSuchProcess):  # A helper that was still starting ends by itself.
        while helpers[0].status() != psutil.STATUS_ZOMBIE:
            assert sum(helpers[0].cpu_times()[:2]) < 3  # The barcode would take many times that.


def test_a_closed_pipe_is_no_error():
    words = ["roles", "example:congruence-1", "--size", "100000"]
    with subprocess.Popen(COMMAND + words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stdout.readline().strip() == b"node,class,role"
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == 0


@pytest.fixture
def client():
    from distributed import Client, LocalCluster

    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as one,
    ):
        yield one


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_cluster_gives_the_local_results(client, tmp_path):
    table, truth = oracles.blobs(0, 2500, 64, 4, spread=0.5)
    jobs = {
        "exact": lambda: np.hstack(hr.nearest_neighbors(table)),
        "approximate": lambda: np.hstack(hr.nearest_neighbors(table, search="approximate")),
        "radius": lambda: hr.build_hypergraph(table, epsilon=0.2).members,
        "profiles": lambda: hr.profiles(hypergraph).to_matrix().toarray(),
        "sweep": lambda: hr.tune(table[:300], labels=truth[:300], k=[5], alpha=[0.1])["score"],
    }
    hypergraph = hr.build_hypergraph(table)
    for name, job in jobs.items():
        before, local = tasks_run(client), job()
        assert tasks_run(client) == before
        with client.as_current() if name == "exact" else hr.parallel_config(scheduler=client):
            assert np.array_equal(job(), local), name
        assert tasks_run(client) > before, name

    before, words = tasks_run(client), ["cluster", "example:breast-cancer", "-q", "-o"]
    main([*words, str(tmp_path / "there.csv"), "--scheduler", client.scheduler.address])
    main([*words, str(tmp_path / "here.csv")])
    assert tasks_run(client) > before
    assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text()


@posix_only
@pytest.mark.parametrize("job", ["neighbours", "profiles"])
def test_killing_a_worker_in_mid_run_changes_nothing(client, job):
    table, _ = oracles.blobs(0, 20_000, 32, 4, spread=0.5)
    hypergraph = hr.Hypergraph(
        np.random.default_rng(0).integers(60_000, size=(150_000, 4)).tolist()
    )
    victims, killed_at = list(client.run(os.getpid).values())[:1], []

    def work():
        if job == "profiles":
            return hr.profiles(hypergraph).to_matrix().toarray()
        return np.hstack(hr.nearest_neighbors(table))

    def kill(step, done, total):
        if victims and step != "Scaling columns":
            os.kill(victims.pop(), signal.SIGKILL)
            killed_at.append(done / total)

    local = work()
    with hr.parallel_config(scheduler=client, progress=kill):
        assert np.array_equal(work(), local)
    assert killed_at[0] < 1


def test_an_unreachable_scheduler_is_a_clear_error(capsys, monkeypatch):
    monkeypatch.setattr("hedgerow.parallel.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Bound but not listening, so nothing else can answer.
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert main(["cluster", "example:breast-cancer", "--scheduler", address]) == 2
    assert f"cannot reach a Dask scheduler at {address}" in capsys.readouterr().err


def test_a_cluster_object_will_do_and_a_closed_client_is_named(client):
    from distributed import Client

    table = np.random.default_rng(0).random((300, 5))
    with hr.parallel_config(scheduler=client.cluster):
        hr.nearest_neighbors(table)
    assert tasks_run(client) > 0
    with Client(client.cluster, set_as_default=False) as closed:
        pass
    with pytest.raises(hr.SchedulerError, match="closed"), hr.parallel_config(scheduler=closed):
        pass


def test_negative_jobs_count_back_from_every_core():
    with hr.parallel_config(-1):
        every = parallel.thread_count()
    with hr.parallel_config(-2):
        assert parallel.thread_count() == max(1, every - 1)
