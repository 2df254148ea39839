/* YAML to a tree. The tree is within its limits, and comes back the same from its own text. */
#include "config/yaml.h"
#include "tests/fuzz/fuzz.h"

/* Gives the count of nodes. */
static size_t check_same(const struct ds_node *a, const struct ds_node *b, int depth)
{
    size_t count = 1;

    require(depth <= DS_TREE_MAX_DEPTH + 1);
    require(a->kind == b->kind && ds_text_equal(a->key, b->key) && ds_text_equal(a->text, b->text));
    for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
        count += check_same(a, b, depth + 1);
    require(!a && !b);
    return count;
}

static void check_tree(const struct ds_node *tree)
{
    struct ds_problems problems = {0};
    char *text = ds_yaml_format(tree);

    require(text);

    struct ds_node *again = ds_yaml_parse(text, "again", &problems);

    /* Aliases are written out, so the text may have outgrown what is read. */
    if (strlen(text) <= DS_YAML_MAX_BYTES) {
        fuzz_check_problems(&problems, true);
        require(again && check_same(tree, again, 0) <= DS_YAML_MAX_NODES);
    }
    ds_problems_clear(&problems);
    ds_node_destroy(again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ds_problems problems = {0};
    char *text = fuzz_text(data, size);
    struct ds_node *tree = ds_yaml_parse(text, "fuzz", &problems);

    if (tree && !problems.count)
        check_tree(tree);
    fuzz_check_problems(&problems, tree && !problems.count);
    ds_node_destroy(tree);
    free(text);
    return 0;
}
