<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="1" tests="8" time="0.060" timestamp="2026-12-31T07:32:25.753407+00:00"><testcase classname="" name="test_broken" time="0.000"><error message="collection failure">ImportError while importing test module 'test_broken.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/root/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
test_broken.py:1: in &lt;module&gt;
    import absent
E   ModuleNotFoundError: No module named 'absent'</error></testcase><testcase classname="test_pack" name="test_lookup" time="0.000" /><testcase classname="test_pack" name="test_odd[a b]" time="0.000" /><testcase classname="test_pack" name="test_odd[c::d]" time="0.000" /><testcase classname="test_pack" name="test_odd[\xe9.[1]]" time="0.000" /><testcase classname="test_pack" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="test_pack.TestMerge" name="test_merge" time="0.000" /><testcase classname="test_pack" name="test_last" time="0.000" /></testsuite></testsuites>