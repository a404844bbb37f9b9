c = get_config()

c.CourseDirectory.release_directory = "assignment"

if __import__("importlib.util").util.find_spec("holy_queens"):
    # The student's copy carries its helpers, copied from the holy_queens package.
    c.GenerateAssignment.preprocessors.prepend(["holy_queens.course.preprocessors.InlineHelpers"])
    # It shows the lesson's pictures before it is run, as they are saved in the master.
    c.GenerateAssignment.preprocessors.append("holy_queens.course.preprocessors.KeepPictures")
    # nbgrader's own feedback pages would show the hidden tests.
    c.GenerateFeedback.preprocessors.prepend(["holy_queens.course.preprocessors.HideHiddenTests"])
else:

    def refuse_holy_queens(notebook, resources):
        has_secrets = "tests_only" in __import__("os").listdir(resources["metadata"]["path"])
        if has_secrets or any("from holy_queens" in cell.source for cell in notebook.cells):
            raise RuntimeError("Make this handout with `holy-queens release`.")
        return notebook, resources

    c.GenerateAssignment.preprocessors.prepend([refuse_holy_queens])
    c.GenerateFeedback.preprocessors.prepend(["nbgrader.preprocessors.ClearOutput"])
    c.GenerateFeedback.preprocessors.prepend(["nbgrader.preprocessors.ClearHiddenTests"])
    c.GenerateFeedback.preprocessors.prepend(["nbgrader.preprocessors.ClearMarkScheme"])

# nbgrader scores any output on stderr as 0, but a warning is no mistake.
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "(?s)."

# `nbgrader export` would otherwise overwrite the grades.csv of `holy-queens grade`.
c.ExportPlugin.to = "nbgrader_export.csv"
