skald_script_test(new_project new_project.py)
skald_script_test(completion completion.py)
