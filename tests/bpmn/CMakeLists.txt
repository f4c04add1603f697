skald_script_test(bpmn check_bpmn.py)
