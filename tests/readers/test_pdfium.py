import gc
import subprocess
import sys
from pathlib import Path
from threading import Thread

import pypdfium2

from rendscope.readers.pdfium import opened_pdf

SHEET = Path(__file__).parents[1] / "cases" / "views" / "sheet-scanned.pdf"
FROM_THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

import pypdfium2
from rendscope.readers.pages import read_pages

render, alone = pypdfium2.PdfPage.render, Lock()

def render_alone(*arguments, **options):
    assert alone.acquire(blocking=False), "two threads are in PDFium"
    try:
        return render(*arguments, **options)
    finally:
        alone.release()

pypdfium2.PdfPage.render = render_alone
with ThreadPoolExecutor(4) as pool:
    print(len(set(pool.map(lambda _: next(read_pages(Path(sys.argv[1]))).ink.tobytes(), range(8)))))
"""


def test_four_threads_read_the_same_page():
    run = subprocess.run([sys.executable, "-c", FROM_THREADS, SHEET], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "1\n"), run.stderr


def test_the_collector_waits_to_close_a_document_while_another_is_open():
    gc.disable()
    try:
        forgotten = [pypdfium2.PdfDocument(SHEET)]
        forgotten.append(forgotten)
        del forgotten
        collector = Thread(target=gc.collect)
        with opened_pdf(SHEET):
            collector.start()
            collector.join(2)
            assert collector.is_alive()
        collector.join()
    finally:
        gc.enable()
