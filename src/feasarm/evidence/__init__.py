"""When a verdict is settled. docs/guarantees.md has the proofs.

Each face has two one-sided tests of the claim "this form's mean is below 0": one on its lenient
form, which passes the face, and one on its negated strict form, which fails it. All are
anytime-valid, and cost the same for each result however many came before.
"""
