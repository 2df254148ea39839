#include "daemon/record/history.h"

#include "tests/support/check.h"

static json_t *parse(const char *text)
{
    json_t *value = json_loads(text, 0, NULL);

    require(value);
    return value;
}

SCENARIO(the_configuration_of_any_tick_comes_back)
{
    static const char *const texts[] = {
        "{\"tree\": {\"feedback\": {\"delay\": \"4 ms\"}}, \"values\": {\"a\": 1, \"b\": null}}",
        "{\"tree\": {\"feedback\": {\"tau\": \"0.1\"}}, \"values\": {\"a\": null, \"b\": [\"x\"]}}",
        "{\"tree\": {\"log\": {\"signals\": \"x\"}}, \"values\": {\"b\": []}}",
        "{\"tree\": {\"log\": {\"signals\": \"y\"}}, \"values\": {\"b\": []}}",
    };
    struct ds_history history = {0};

    ds_history_begin(&history, 0, parse(texts[0]));
    for (size_t i = 1; i < 4; i++)
        ds_history_change(&history, 10 * i, parse(texts[i]));

    for (size_t i = 0; i < 4; i++) {
        json_t *expected = parse(texts[i]);

        ds_history_forget_before(&history, 10 * i + 10);
        assert_true(json_equal(history.oldest, expected));
        json_decref(expected);
    }
    ds_history_clear(&history);
}

SCENARIO(a_flood_shortens_the_past_and_keeps_it_true)
{
    struct ds_history history = {0};

    ds_history_begin(&history, 0, json_pack("{si}", "gain", -1));
    for (int tick = 0; tick < 3000; tick++) {
        ds_history_change(&history, (uint64_t)tick, json_pack("{si}", "gain", tick));
        ds_history_note(&history, (uint64_t)tick, json_pack("[o]", json_sprintf("%1000d", tick)));
    }

    assert_in_range(history.first_tick, 1900, 2100);
    assert_int_equal(history.first->tick, history.first_tick);
    assert_int_equal(json_integer_value(json_object_get(history.oldest, "gain")),
                     history.first_tick - 1);
    ds_history_clear(&history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_configuration_of_any_tick_comes_back),
        cmocka_unit_test(a_flood_shortens_the_past_and_keeps_it_true),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
