#include <stdio.h>
#include <string.h>

struct point { int x, y; };
static int limit = 3;

static int parse(const char *text, struct point *to)
{
    int count, unset;
    int sum = 0;
    struct point half;
    half.x = 1;
    if (text[0] == '!')
        unset = 1;
    sscanf(text, "%d", &count);
    for (int i = 0; i < count; i++) {
        sum += limit;
    }
    to->x = sum + half.x;
    if (sum > 100) return unset;
    return sum;
}

static long twice(long n) { return n * 2; }

int main(int count, char **words)
{
    struct point point = {0, 9};
    long sum = 0;
    if (count > 1 && strcmp(words[1], "twice_often") == 0)
        for (long i = 0; i < 1000000; i++)
            sum += twice(i);
    return parse("2", strcmp(words[1], "crashes") ? &point : NULL) != 5 || sum;
}
