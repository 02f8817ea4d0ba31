belief network "Lawn"
node Rain { type : discrete [ 2 ] = { "yes", "no" }; position : (10, 20); }
node Season { type: discrete[3] = { "spring", "summer", "winter" }; }
node Wet {
  name : "Wet lawn";
  type : discrete [ 2 ] = { "yes", "no" };
}
probability ( Rain ) { 0.25, 0.75; }
probability ( Season ) { 0.5, 0.25, 0.25; }
probability ( Wet | Rain, Season ) {
  (0, 0) : 0.9, 0.1;
  (1, 0) : 0.3, 0.7;
  (0, 1) : 0.8, 0.2;
  (1, 1) : 0.2, 0.8;
  (0, 2) : 0.7, 0.3;
  (1, 2) : 0.1, 0.9;
}
