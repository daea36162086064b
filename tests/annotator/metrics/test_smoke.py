from tests.builders import *
from annotator.metrics.report import report
import json
def test_x(corpus, expert, teammate, site, curator):
    for i in range(2):
        p,=make_passages(corpus,"phthisis and measles")
        read(expert,p,{"phthisis":"DOID:2957","measles":"DOID:8622"}); read(teammate,p,{"phthisis":["DOID:399","DOID:2957"][i],"measles":"DOID:8622"})
        suggest(p,{"measles":"DOID:8622"},Run.objects.first())
    print(json.dumps(report(corpus.documents.all(),curator),allow_nan=False)[:2500])
