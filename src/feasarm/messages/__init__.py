"""Every sentence that comes with a result, in one place so that they can be read together.

An error about bad input stays beside the check that raises it.
"""
