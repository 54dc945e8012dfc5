from calamari_bench.parallel import map_jobs

# Workers cannot import a test, so their job is text. It kills the first one that gets a 2.
JOB = "os._exit(1) if n == 2 and not os.path.exists(mark) and open(mark, 'x') else n * n"


def test_the_job_of_a_lost_worker_runs_again(tmp_path):
    mark = tmp_path / "died"
    jobs = [f"(lambda os, n, mark: {JOB})(__import__('os'), {n}, {str(mark)!r})" for n in range(5)]
    assert list(map_jobs(eval, jobs, "")) == [0, 1, 4, 9, 16]
    assert mark.exists()
