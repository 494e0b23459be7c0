{# Label Studio's labelling config. `places` lists the items' fields, and `guide` is the instructions as HTML. #}
{% set names = page.has_named_fields and places | map(attribute="key") | list or places | map(attribute="kind") | list %}
{% set target = "item_" ~ names[0] %}
{% macro question(one, suffix) %}
{% set labels = one.shown.labels %}
  <Header value="{{ ((one.heading ~ ': ' if one.name else '') ~ one.shown.question) | literal(labels) }}"/>
  {% if one.layout == "slider" %}
  <Header size="5" value="{{ say("Make them add up to 100. If the item did not load, skip it.") | literal(labels) }}"/>
  {% for label in labels %}
  <View className="cui-chance">
    <Number name="p_{{ loop.index }}{{ suffix }}" toName="{{ target }}" min="0" max="100" required="true"/>
    <Header size="5" value="% {{ label | literal(labels) }}"/>
  </View>
  {% endfor %}
  {% else %}
  {% if one.layout == "search" %}
  <Filter name="find{{ suffix }}" toName="choice{{ suffix }}" minlength="1" placeholder="{{ say("Type to find a label") }}"/>
  {% endif %}
  <View className="cui-{{ one.layout }}">
  <Choices name="choice{{ suffix }}" toName="{{ target }}" choice="single-radio" required="true" showInline="{{ (one.layout == 'scale') | lower }}">
    {% for option in one.options %}
    <Choice alias="{{ option.id }}" value="{{ ([option.text, option.definition, option.rule] | select | join(': ') ~ (' (' ~ option.pay ~ ')' if option.pay else '')) | literal(labels) }}"/>
    {% endfor %}
    <Choice alias="{{ BROKEN }}" value="{{ say("Did not load") | literal(labels) }}"/>
  </Choices>
  </View>
  {% endif %}
{% endmacro %}
<View>
  <Style>
    .cui-guide { margin-bottom: 16px; padding: 10px 16px; border: 1px solid #8884; border-radius: 10px; font-size: 14px; }
    .cui-guide p { margin: 6px 0; unicode-bidi: plaintext; white-space: pre-wrap; }
    .cui-guide summary { font-weight: 600; cursor: pointer; }
    .cui-guide th, .cui-guide td { padding: 2px 16px 2px 0; text-align: start; }
    .cui-guide img, .cui-guide video { max-height: 140px; }
    .cui-item { padding: 12px; border-radius: 10px; background: #8881; }
    .cui-item .lsf-richtext__container { font-size: 20px; }
    .cui-item * { unicode-bidi: plaintext; }
    .cui-item span { unicode-bidi: normal; white-space: pre-wrap; }
    .cui-chance { display: flex; align-items: baseline; gap: 12px; }
    .cui-search { max-height: 320px; overflow: auto; }
    .cui-markup .lsf-richtext__container { font-size: 16px; }
    .cui-markup pre { white-space: pre-wrap; }
    .cui-markup pre, .cui-markup pre *, .cui-markup code, .cui-markup code * { font-family: monospace !important; }
    .cui-markup ul, .cui-guide ul { list-style: disc; padding-inline-start: 24px; }
    .cui-markup ol, .cui-guide ol { list-style: decimal; padding-inline-start: 24px; }
    .cui-markup .cui-heading, .cui-guide h3, .cui-guide h4, .cui-guide dt { font-weight: 700; }
  </Style>
  <View className="cui-guide">
    <HyperText name="guide" inline="true" selectionEnabled="false" value="{{ guide | trim | e | replace('\n', '&#10;' | safe) }}"/>
  </View>
  <View className="cui-item">
    {% for place in places %}
    {% set name, value = "item_" ~ names[loop.index0], ("$" ~ place.key) | safe %}
    {% if place.caption %}
    <Header size="5" value="{{ place.caption | literal(()) }}"/>
    {% endif %}
    {% if place.kind in ("markdown", "code") %}
    <View className="cui-markup"><HyperText name="{{ name }}" inline="true" value="{{ value }}"/></View>
    {% elif place.kind == "image" %}
    <Image name="{{ name }}" value="{{ value }}" maxWidth="480px"/>
    {% else %}
    <{{ place.kind | capitalize }} name="{{ name }}" value="{{ value }}"/>
    {% endif %}
    {% endfor %}
  </View>
  {% for one in page.questions if not one.tag %}
{{ question(one, page.fields.suffixes[one.name]) }}
  {% endfor %}
  {% if page.tags %}
  <Header value="{{ say("Tick all that apply.") }}"/>
  <Choices name="choice_tags" toName="{{ target }}" choice="multiple" required="true">
    {% for one in page.tags %}
    <Choice alias="{{ page.fields.suffixes[one.name] }}" value="{{ (one.tag.title ~ ': ' ~ [one.tag.meaning, one.tag.rule] | select | join(' ')) | literal(()) }}"/>
    {% endfor %}
    <Choice alias="{{ NO_TAGS }}" value="{{ say("None of these") }}"/>
    <Choice alias="{{ BROKEN }}" value="{{ say("Did not load") }}"/>
  </Choices>
  {% endif %}
</View>
