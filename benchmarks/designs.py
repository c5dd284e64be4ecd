"""Constrained designs from the engineering literature, as formulas with their best known values."""

# The welded beam: x1 and x2 are the weld's size and length, x3 and x4 the beam's height and width.
_RADIUS = "sqrt(x2^2/4 + ((x1 + x3)/2)^2)"
_DIRECT = "(6000 / (sqrt(2)*x1*x2))"
_TORSION = f"(6000*(14 + x2/2)*{_RADIUS} / (2*sqrt(2)*x1*x2*(x2^2/12 + ((x1 + x3)/2)^2)))"

DESIGNS = {
    "welded beam": {
        "expression": "1.10471*x1^2*x2 + 0.04811*x3*x4*(14 + x2)",
        "constraints": [
            f"sqrt({_DIRECT}^2 + {_DIRECT}*{_TORSION}*x2/{_RADIUS} + {_TORSION}^2) <= 13600",
            "6*6000*14 / (x4*x3^2) <= 30000",
            "0.125 <= x1 <= x4",
            "0.10471*x1^2 + 0.04811*x3*x4*(14 + x2) <= 5",
            "4*6000*14^3 / (30e6*x3^3*x4) <= 0.25",
            "4.013*30e6*sqrt(x3^2*x4^6/36)/14^2 * (1 - x3/28*sqrt(30/48)) >= 6000",
        ],
        "lower": 0.1,
        "upper": [2, 10, 10, 2],
        "optimum": 1.7248523086,
    },
    "spring": {
        "expression": "(x3 + 2)*x2*x1^2",
        "constraints": [
            "x2^3*x3 / (71785*x1^4) >= 1",
            "(4*x2^2 - x1*x2) / (12566*(x2*x1^3 - x1^4)) + 1/(5108*x1^2) <= 1",
            "140.45*x1 / (x2^2*x3) >= 1",
            "x1 + x2 <= 1.5",
        ],
        "lower": [0.05, 0.25, 2],
        "upper": [2, 1.3, 15],
        "optimum": 0.0126652328,
    },
    # The two thicknesses are whole numbers of sixteenths of an inch.
    "pressure vessel": {
        "expression": "0.6224*x1/16*x3*x4 + 1.7781*x2/16*x3^2 + (x1/16)^2*(3.1661*x4 + 19.84*x3)",
        "constraints": [
            "x1/16 >= 0.0193*x3",
            "x2/16 >= 0.00954*x3",
            "pi*x3^2*x4 + 4/3*pi*x3^3 >= 1296000",
        ],
        "integers": ["x1", "x2"],
        "lower": [1, 1, 10, 10],
        "upper": [99, 99, 200, 200],
        "optimum": 6059.714335,
    },
    "speed reducer": {
        "expression": "0.7854*x1*x2^2*(3.3333*x3^2 + 14.9334*x3 - 43.0934)"
        " - 1.508*x1*(x6^2 + x7^2) + 7.4777*(x6^3 + x7^3) + 0.7854*(x4*x6^2 + x5*x7^2)",
        "constraints": [
            "27 / (x1*x2^2*x3) <= 1; 397.5 / (x1*x2^2*x3^2) <= 1",
            "1.93*x4^3 / (x2*x3*x6^4) <= 1; 1.93*x5^3 / (x2*x3*x7^4) <= 1",
            "sqrt((745*x4/(x2*x3))^2 + 16.9e6) / (110*x6^3) <= 1",
            "sqrt((745*x5/(x2*x3))^2 + 157.5e6) / (85*x7^3) <= 1",
            "x2*x3 <= 40; 5 <= x1/x2 <= 12; 1.5*x6 + 1.9 <= x4; 1.1*x7 + 1.9 <= x5",
        ],
        "integers": ["x3"],
        "lower": [2.6, 0.7, 17, 7.3, 7.3, 2.9, 5],
        "upper": [3.6, 0.8, 28, 8.3, 8.3, 3.9, 5.5],
        "optimum": 2994.471066,
    },
}
