"""The paper's Table 1, on paired seeds and with controls."""
