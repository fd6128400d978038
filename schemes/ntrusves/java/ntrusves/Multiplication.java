package ntrusves;

/**
 * The three ways to multiply by a binary polynomial that Buchmann, Döring and Lindner compare. All
 * index memory by secrets. Sums stay far below 2^31, and are reduced once.
 */
enum Multiplication {
    /** One rotation of a for each monomial. */
    BAILEY {
        @Override
        void accumulate(int[] c, int[] a, int[] degrees) {
            for (int degree : degrees) {
                add(c, a, degree);
            }
        }
    },
    /** A table of all patterns up to the length of the window, used or not. */
    LEE {
        @Override
        void accumulate(int[] c, int[] a, int[] degrees) {
            int[][] table = new int[WINDOW + 1][];
            for (int length = 1; length <= WINDOW; length++) {
                table[length] = pattern(a, length);
            }
            addPatterns(c, a, degrees, table);
        }
    },
    /** Algorithms 1 and 2: patterns of any length, each computed only if it occurs. */
    PATTERN {
        @Override
        void accumulate(int[] c, int[] a, int[] degrees) {
            addPatterns(c, a, degrees, new int[a.length][]);
        }
    };

    private static final int WINDOW = 5;

    /** Adds a b to c over the integers, given the degrees of b's monomials in rising order. */
    abstract void accumulate(int[] c, int[] a, int[] degrees);

    /** a f1, or a (f1 f2 + f3), modulo q. */
    int[] multiply(int[] a, int[][] factors, int q) {
        int[] c = new int[a.length];
        accumulate(c, a, factors[factors.length - 1]);
        if (factors.length == 3) {
            int[] first = new int[a.length];
            accumulate(first, a, factors[0]);
            accumulate(c, first, factors[1]);
        }
        for (int i = 0; i < c.length; i++) {
            c[i] %= q;
        }
        return c;
    }

    /** Adds X^degree a to c. */
    private static void add(int[] c, int[] a, int degree) {
        int rest = a.length - degree;
        for (int i = 0; i < rest; i++) {
            c[i + degree] += a[i];
        }
        for (int i = 0; i < degree; i++) {
            c[i] += a[i + rest];
        }
    }

    /** a + X^-length a: a pair is located at its higher degree. */
    private static int[] pattern(int[] a, int length) {
        int[] sum = a.clone();
        add(sum, a, a.length - length);
        return sum;
    }

    /** Pairs neighbours from the top down, if the table has a place for their distance. */
    private static void addPatterns(int[] c, int[] a, int[] degrees, int[][] table) {
        table[0] = a;
        int i = degrees.length - 1;
        while (i >= 0) {
            boolean paired = i > 0 && degrees[i] - degrees[i - 1] < table.length;
            int length = paired ? degrees[i] - degrees[i - 1] : 0;
            if (table[length] == null) {
                table[length] = pattern(a, length);
            }
            add(c, table[length], degrees[i]);
            i -= paired ? 2 : 1;
        }
    }
}
