import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, aggregate
from crowdui.study.predictions import read_predictions

USUAL = "task,p_cat,p_dog\na,0.9,0.1\nb,0.2,0.8\nc,0.6,0.4\n"


def chances(tmp_path, text):
    (tmp_path / "models.csv").write_text(text, "utf-8")
    return aggregate(None, order=["cat", "dog"], models=tmp_path / "models.csv").posterior.to_numpy()


@pytest.mark.parametrize(
    "text",
    [
        "Scores\n\nID;P_Dog;P_Cat\nc;0,4;0,6\na;0,1;0,9\nb;0,8;0,2\n",
        "task,p_cat,p_dog\na,90,10\nb,20,80\nc,60,40\n",
        "task,p_cat,p_dog\na,NA,0.1\nb,0.2,\nc,0.6,0.4\n",
        "task,p_dog\na,10%\nb,80%\nc,40%\n",
        "task,label,score\na,cat,0.9\nb,DOG,0.8\nc,cat,0.6\n",
        "task,text,p_dog,label\na,x,0.1,dog\nb,y,0.8,dog\nc,z,0.4,\nc,z,0.4,\n",
    ],
)
def test_every_way_to_write_the_same_probabilities_reads_alike(tmp_path, text):
    assert chances(tmp_path, text) == pytest.approx(chances(tmp_path, USUAL), abs=1e-6)


def test_models_of_several_forms_share_a_table_and_may_skip_items():
    rows = [("a", "llm", "cat", None), ("b", "llm", None, None), ("a", "svm", None, -3.0), ("b", "svm", None, 2.0)]
    found = read_predictions(pd.DataFrame(rows, columns=["task", "model", "label", "p_dog"]))
    assert [(one.name, one.form, len(one.rows)) for one in found.models] == [("llm", "labels", 1), ("svm", "scores", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,score\na,0.3\n", "Name a score by the label that it is for"),
        ("task,p_dog\na,0.3\nb,high\n", r"row 3: p_dog is 'high'. Give a number"),
        ("task,p_dog\na,0.3\na,0.4\n", "row 3: 'a' has another prediction above"),
        ("task,p_dog\na,0.3\n,0.4\n", "row 3: the task is empty"),
        ("task,model,label\na,x,cat\nb,,dog\n", "row 3: the model is empty"),
        ("task,p_cat,p_dog\na,3,-1\nb,2,\n", "row 3: a score is missing"),
        ("task,label,score\na,cat,-2\n", "row 2: score must be the label's chance"),
        ("task,p_dog,P_DOG\na,0.1,0.2\n", "two columns for one label"),
        ("task,p_cat,p_dog\na,0.9,0.1\nb,0.2,0.8\nTotal,1.1,0.9\n", "row 4: the other rows are probabilities"),
        ("task,p_dog\na,NA\n", "holds no predictions"),
        ("task,p_dog\n", "holds no predictions"),
        ("task,model,label\n" + "".join(f"a,{n},cat\n" for n in range(51)), "names 51 models"),
    ],
)
def test_a_bad_table_is_refused_with_its_row_and_the_remedy(tmp_path, text, message):
    with pytest.raises(CrowdUIError, match=f"models.csv.*{message}"):
        chances(tmp_path, text)


def test_logits_over_many_labels_are_scores_whatever_they_add_up_to():
    logits = pd.DataFrame(np.random.default_rng(0).normal(0.5, 1, (50, 200))).add_prefix("p_")
    assert read_predictions(logits.assign(task=range(50))).models[0].form == "scores"
