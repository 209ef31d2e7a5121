import pytest
from support import BANK

from autograder.export.brief import read_brief
from autograder.export.build import gradescope_files, otter_files
from autograder.export.student_zip import student_files
from autograder.marking.course_marker import CourseMarker
from autograder.model.errors import UserError


@pytest.mark.parametrize("slug", BANK.slugs)
def test_each_written_question_of_the_bank_has_a_prompt_a_model_answer_and_a_rubric(toy, slug):
    master = BANK.master(slug)
    questions = read_brief(master, toy.recording).questions
    assert list(questions) == list(master.settings.written)
    for id, question in questions.items():
        points = [item.points for item in question.rubric.items]
        assert question.prompt.startswith("**Written question") and question.model_answer
        assert points[0] == 0 and sum(points) == -master.settings.written[id]


def test_no_zip_holds_the_rubric(course, essay, write):
    write({"course/reference/toy/rubric.toml": "[why]\nanswer = 'SECRET'\nitems = [{points = -1, comment = 'SECRET'}]"})
    marker = CourseMarker.record(master := course.master("toy"))
    files = [*student_files(master, marker).values(), *gradescope_files(marker).values(), *otter_files(marker).values()]
    assert "SECRET" in repr(read_brief(master, marker.recording)) and not any(b"SECRET" in file for file in files)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[whys]", "did you mean 'why'"),
        ("[why]\nanswers = ''", "did you mean 'answer'"),
        ("[why]\nitems = [{points = 2, comment = 'Good.'}]", "from_zero"),
        ("[why]\nitems = [{points = 2}]", "comment"),
    ],
)
def test_a_faulty_rubric_is_refused(course, essay, write, toy, text, cause):
    write({"course/reference/toy/rubric.toml": text})
    with pytest.raises(UserError, match=cause):
        read_brief(course.master("toy"), toy.recording)
