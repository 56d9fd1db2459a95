import os
import shutil
import sys

import pytest


@pytest.fixture(scope="package")
def spark():
    """Two executor processes, which listen on this machine only."""
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java 17 or later")
    import nbsql.spark

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        # These JVMs live too briefly to repay the optimising compiler.
        brief = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        session = nbsql.spark.session(
            {
                "spark.master": "local-cluster[2,1,2048]",
                "spark.driver.host": "127.0.0.1",
                "spark.driver.bindAddress": "127.0.0.1",
                "spark.driver.extraJavaOptions": brief,
                "spark.executor.extraJavaOptions": brief,
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.log.level": "OFF",
                "spark.locality.wait": "0",
                "spark.task.maxFailures": "2",
                "spark.sql.shuffle.partitions": "2",
                "spark.sql.session.timeZone": "Asia/Tokyo",
            }
        )
        with session:
            yield session
