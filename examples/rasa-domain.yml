version: "3.1"
slots:
  cuisine:
    type: text
    mappings:
      - type: from_entity
        entity: cuisine
  num_people:
    type: float
    mappings:
      - type: from_entity
        entity: number
  arrival:
    type: any
    mappings:
      - type: from_entity
        entity: time
  seating:
    type: categorical
    values: [inside, terrace, bar]
  high_chair:
    type: bool
  allergies:
    type: list
  table_id:
    type: text
    mappings:
      - type: custom
forms:
  table_form:
    required_slots: [cuisine, num_people, arrival, seating, high_chair]
responses:
  utter_ask_cuisine:
    - text: What kind of food would you like?
  utter_ask_table_form_num_people:
    - text: How many of you are coming?
  utter_ask_arrival:
    - text: When will you arrive?
  utter_ask_high_chair:
    - text: Do you need a high chair?
