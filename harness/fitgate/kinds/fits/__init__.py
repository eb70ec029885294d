"""The fits beyond least squares: penalised ones, and generalised linear models."""

from fitgate.kinds.fits import glm, penalised

KINDS = (*penalised.KINDS, *glm.KINDS)
