/* Delimited text as loggers, spreadsheets and people write it. */
#include "text_cases.h"

static const Case dialects[] = {
    {READS("a,b\n1,2\n3,4.5\n", "b,a", "2,1 4.5,3"), .echo = "a,b,y_pred\n1,2,\n3,4.5,0.5\n"},
    {READS("a;b\r\n1;2,5\r\n3;4\r\n", "b", "2.5 4"), .echo = "a;b;y_pred\n1;2,5;\n3;4;0,5\n"},
    {READS("a\tb c\r1\t2\r\t4", "b c,a", "2,1 4,NA")},
    {READS("a|b\n1|2\n", "b", "2")},
    {READS(" a   b\n 1\t 2 \n3 4\n", "b", "2 4"), .echo = " a   b y_pred\n 1\t 2  NA\n3 4 0.5\n"},
    {READS("a\t\tb\n1\t2\n10\t\t20\n", "b", "2 20")},
    {READS("a, b\n1, 2\n 3 , 4 \n", "b,a", "2,1 4,3")},
    {READS("\"a\",\"b, \"\"c\"\"\"\n\"1\",\"2\"\n", "\"b, \"\"c\"\"\"", "2")},
    {READS("\"a\nb\",c\n\"x\r\n\ny\",2\n\"z\",3\n", "c", "2 3"),
     .echo = "\"a\nb\",c,y_pred\n\"x\r\n\ny\",2,\n\"z\",3,0.5\n"},
    {READS("pipe,v\n5\" wide,1\n6\" wide,2\n", "v", "1 2")},
    {READS("sep=;\na,x;b\n1,5;2\n", "b", "2")},
    {READS("time v\n2024-01-02 10:00:00 1.5\n2024-01-02 10:01:00 2\n", "v", "1.5 2")},
    {READS("date time v\n2024-01-02 10:00:00 1.5\n", "v", "1.5")},
    {READS("t (s)  v [mV]\n1 2\n", "v [mV]", "2")},
    {READS("time,Air temp\n2024-01-02 10:00,5\n", "2", "5")},
    {READS("Temp, C;RH, %\n21,5;40,5\n", "2", "40.5")},
};

static const Case encodings[] = {
    {READS("\xef\xbb\xbf"
           "a,b\n1,2\n\x1a",
           "a", "1")},
    {READS("\xff\xfe"
           "a\0\t\0\xb0\0\r\0\n\0"
           "1\0\t\0"
           "2\0\r\0\n\0",
           "\xc2\xb0", "2")},
    {READS("\xfe\xff\xd8\x3d\xde\x00\0\n\0"
           "7",
           "\xf0\x9f\x98\x80", "7")},
    {READS("a\0\n\0"
           "1\0\n\0",
           "a", "1")},
    {READS("\0a\0\n\0"
           "1\0\n",
           "a", "1")},
    {READS("\xb0"
           "C,\x80\n1,\xe9\n",
           "\xc2\xb0"
           "C",
           "1"),
     .echo = "\xc2\xb0"
             "C,\xe2\x82\xac,y_pred\n1,\xc3\xa9,\n"},
    {READS("a,b\r\r\n1,2\r\r\n3,4\r\r\n", "b", "2 4")},
    {READS("\x1f\x8b\x08\0", "a", ""), .message = "zcat"},
    {READS("PK\x03\x04\0", "a", ""), .message = "CSV"},
};

static const Case headers[] = {
    {READS("Serial Number,12\nroom,v\nlab,1\n101,2\n", "2", "1 2")},
    {READS("#\tt\tv\n57\t1\t2\n58\t3\t4\n", "3", "2 4")},
    {READS("Name: x;;\nStart: noon;;Least\nEnd: night;T;19,1\nid;t;T\n1;10:00;2,5\n", "3", "2.5")},
    {READS("Version\t2\nSeparator\tTab\nX\tU\tV\tComment\n\t1.5\t7\n", "2", "1.5")},
    {READS("lat,elevation,timezone\n52.5,38,GMT\n\ntime,v\n10:00,3\n", "2", "3")},
    {READS("lat,elevation,timezone\n52.5,38,GMT\n52.6,39,GMT\n", "2", "38 39")},
    {READS("Version,2\nChannels,1,\n***,,\nX,V,Comment\n0,1.5\n", "2", "1.5"),
     .echo = "X,V,Comment,y_pred\n0,1.5,,\n"},
    {READS(",Time,1\nS/N,,712\nProperty,,Heat\n1,10:00,21\n", "3", "21")},
    {READS("month,year\n1,9\n2,9\n3,9\n4,9\n5,9\n6,9\n7,9\n8,9\n9,9\n10,9\n11,9\n12,9\nt,v\n1,2\n",
           "v", "2")},
    {READS("Latitude,52.1\nAzimuth,180\ntime,v\n10:00,1\n", "2", "1"),
     .echo = "time,v,y_pred\n10:00,1,\n"},
    {READS("Model,X1\nRecord Length,9\nUnits,V\nTIME,CH1\n0,2\n", "2", "2"),
     .echo = "TIME,CH1,y_pred\n0,2,\n"},
    {READS("Log\t\nWriter_Version\t2\nDate\t2024/01/02\nX0\t0\t\nX\tV\tComment\n\t1.5\n", "2",
           "1.5")},
    {READS("LOCATION,Oslo,59.9\nPERIODS,1,1,Data\n1999,1,-3.5\n", "3", "-3.5")},
    {READS("Serial:,,\n1234,,\nSite:,,\nt,a,b\n1,2,3\n", "3", "3")},
    {READS("X,CH1,Start,Step\nSequence,Volt,-6e-3,1e-5\n0,2,\n", "CH1", "2")},
    {READS("x-axis,1,2\nsecond,Volt,Volt\n0,5,6\n", "1", "5")},
    {READS("k,v\nlat,52\nlon,13\n", "2", "52 13")},
    {READS("rate,52\nflow,13\n", "2", "52 13")},
    {READS("k,v,w\nnorth,ERR,1\nnorth,2,3\n", "v", "!2 2")},
    {READS("#\tDate\tTime\tT\tRH\n1\t1/2/24\t10:00\t21\t40\n", "4", "21")},
    {READS("Title\n#\tWhen, UTC\tT\tEnd\n1\t1/2/24 10:00\t21\t\n", "T", "21")},
    {READS("#\tt\tv\n1\t2\n", "2", "2"), .echo = "t\tv\ty_pred\n1\t2\t\n"},
    {READS("Title,,\n#,t,v\n1,2,3\n", "3", "3"), .echo = "#,t,v,y_pred\n1,2,3,\n"},
    {READS("Report,,\n,,\nt,a,b\ns,m,1/s\n1,2,3\n", "3", "3"), .echo = "t,a,b,y_pred\n1,2,3,\n"},
    {READS("Where,,Values\nt,a,b\n1,2,3\n", "2", "2"), .echo = "t,a,b,y_pred\n1,2,3,\n"},
    {READS("# made in 2024\n# t v\n1 2\n# pause\n3 4\n", "v", "2 4"),
     .echo = "t v y_pred\n1 2 NA\n3 4 0.5\n"},
    {READS("#YY MM\n#yr mo\n19 4\n", "#YY,2", "19,4")},
    {READS("% t,v\n1,2\n", "t", "1")},
    {READS("#,v\n1,2\n", "#,v", "1,2")},
    {READS("t,v\n#,m\n1,2\n", "2", "2"), .echo = "t,v,y_pred\n1,2,\n"},
    {READS("\"TOA5\",\"x\",\"12\"\n\"TS\",\"REC\",\"T\"\n\"TS\",\"RN\",\"C\"\n\"\",\"\",\"Avg\"\n"
           "\"2024-01-02 10:00:00\",1,\"NAN\"\n\"2024-01-02 10:01:00\",2,5\n",
           "3", "NA 5")},
    {READS("Latitude,52.1\nLongitude,13.4\nElevation,38\ntime,v\n10:00,1\n", "v", "1")},
    {READS("LOCATION,Denver,39.8,-104.6,-7\nHOLIDAYS,No,0,0,0\nyear,v\n1999,2\n", "v", "2")},
    {READS("LOCATION,Denver,39.8,-104.6,-7\nHOLIDAYS,No,0,0,0\nDATA "
           "PERIODS,1,1,Data,Sunday\n1999,1,1,1,0,?9?9,-3.5\n",
           "7", "-3.5")},
    {READS("lat,lon\n52.5,13.4\n\ntime,v\n2024-01-02T10:00,3\n", "v", "3")},
    {READS("Serial: 1234\nRate = 10\ngain=2\nSample rate=10\nt,v\n1,2\n", "2", "2")},
    {READS("Serial:,1234\nt,v\n1,2\n", "2", "2")},
    {READS("Station 12\nFirmware 1.2\nt,v\n1,2\n", "v", "2")},
    {READS("Sample Rate: every 10 minutes\nNumber of Samples: 20\nt,v\n1,2\n", "2", "2")},
    {READS("time,u,v\ns,1,m\n0,2,3\n", "u", "2")},
    {READS("time,u\nmorning,1\nnoon,2\n", "u", "1 2")},
    {READS("id\tv\n5s\t14n\nUSGS\t54\n", "v", "54")},
    {READS("'a','b'\n1,2\n", "b", "2")},
    {READS("Station 12\nt,v\n1,2\n", "2", "2")},
    {READS("2024-01-02\nt,v\n1,2\n", "2", "2")},
    {READS("Daily temp report\nt;temp\n-----\n1;2\n", "temp", "2")},
    {READS("3,4\nStarting...\nt,v\n1,2\n", "v", "2")},
    {READS("```csv\na,b\n1,2\n```\n", "b", "2")},
    {READS("\"A title\nt,v\n1,2\n", "v", "2")},
    {READS("T ,\xc2\xa0V\n1,2\n", "t,v", "1,2")},
    {READS("t,T\n1,2\n", "T,t", "2,1")},
    {READS("\xc3\x89T\xc3\x89,b\n1,2\n", "e\xcc\x81t\xc3\xa9", "1")},
    {READS("time,400,410\n1,2,3\n", "410,2", "3,2")},
    {READS("400,410\n2,3\n", "410", "3")},
    {READS("depth,0.5,1.5\n1,2,3\n", "1.5", "3")},
    {READS(",0,1\n0,5,6\n", "3", "6"), .echo = ",0,1,y_pred\n0,5,6,\n"},
    {READS("2,1\n5,6\n", "1", "6"), .options.header = "1"},
    {READS("x,1\ny,2\na,b\n3,4\n", "2", "4"), .options.header = "3"},
    {READS("a,b\n", "b", ""), .echo = "a,b,y_pred\n"},
    {READS("a b", "b", ""), .echo = "a b y_pred\n"},
    {READS("", "b", ""), .echo = ""},
    {READS("a,b\nx,y\nz,w\n", NULL, ""), .echo = "a,b,y_pred\nx,y,\nz,w,0.5\n"},
    {READS("a,b\n1,2\n", "c", ""), .message = "no column \"c\"; the columns are \"a\", \"b\""},
    {READS("a,b\n1,2\n", "3", ""), .message = "no column \"3\""},
    {READS("a,b,a\n1,2,3\n", "a", ""), .message = "columns 1 and 3"},
    {READS("a,b,a\n1,2,3\n", "b,3", "2,3")},
    {READS("a,y_pred\n1,2\n", "a", ""), .message = "already has a column \"y_pred\""},
};

static const Case no_headers[] = {
    {READS("1,2\n3,4\n", "c2,1", "2,1 4,3"), .echo = "c1,c2,y_pred\n1,2,\n3,4,0.5\n"},
    {READS("1,5;2,5\n", "2", "2.5")},
    {READS("1,5 2,5\n", "2", "2.5")},
    {READS("1, 2, 3\n", "3", "3")},
    {READS("2024-01-02 10:00,5\n2024-01-02 11:00,6\n", "2", "5 6")},
    {READS("2024-01-02 10:00\t5\n", "2", "5")},
    {READS("2024-01-02 10:00,\n2024-01-02 11:00,6\n", "2", "NA 6")},
    {READS("north,1.5\nsouth,2\n", "2", "1.5 2")},
    {READS("north 1.5\nsouth 2\n", "2", "1.5 2")},
    {READS("north,ok,1.5\nsouth,ok,2\n", "3", "1.5 2")},
    {READS("My log\n1,2\n3,4\n", "2", "2 4")},
    {READS("Mast, north side\n1,2,3\n", "1", "1")},
    {READS("NA,2\n3,4\n", "1", "NA 3")},
    {READS("time,1\ntime,2\n", "2", "1 2"), .options.header = "none"},
    {READS("1,2\n", "a", ""), .message = "the columns are \"c1\", \"c2\""},
};

static const Case single_columns[] = {
    {READS("v\n1\n\n2\n\"\"\n", "v", "1 2 NA"), .echo = "v,y_pred\n1,\n2,0.5\n\"\",0.5\n"},
    {READS("1.5\n2\n", "1", "1.5 2"), .echo = "c1,y_pred\n1.5,\n2,0.5\n"},
    {READS("flow rate\n1.5\n", "flow rate", "1.5")},
    {READS("v\n1,5\n2\n", "v", "1.5 2"), .echo = "v;y_pred\n1,5;\n2;0,5\n"},
    {READS("v\nNA\n2\n", "v", "NA 2")},
    {READS("v\n#DIV/0!\n2\n", "v", "!2 2")},
    {READS("v\n1,234\n", "v", "!2"), .message = "--decimal"},
    {READS("v\n21,5\n", "1", ""), .message = "--decimal comma or --separator comma"},
    {READS("21\n21,5\n", "1", "21 21.5"), .options.decimal = "comma"},
    {READS("v\n21\n21,5\n", "v", "21 21.5"), .options.decimal = "comma"},
    {READS("v\n21\n21,5\n", "v", "21 !3"), .message = "--decimal comma"},
};

static const Case row_shapes[] = {
    {READS("t;v;q;;Period:\n1;2;G;;all of 2024\n2;3;G\n3;4\n", "v", "2 3 !4")},
    {READS("n,v,Serial Number,Probe\n1,2,0123,K\n2,3\n3\n", "v", "2 3 !4")},
    {READS("t,v\n1,2\nEND OF DATA FILE\n", "v", "2")},
    {READS(" t | v\n---+---\n 1 | 2\n(1 row)\n", "v", "2")},
    {READS("t,v\n1,2\n\nStatistics\nMin,2\nStd Dev,0\n", "v", "2")},
    {READS("\"a\",\"b\"\n\"7\",1,2\n", "1,b,row.names", "1,2,7"),
     .echo = "\"\",\"a\",\"b\",y_pred\n\"7\",1,2,\n"},
    {READS("\"\",\"a\",\"b\"\n\"1\",5,6\n", "1,b", "5,6")},
    {READS("\"v\"\n\"1\" 5\n\"2\" 6\n", "1", "5 6")},
    {READS("a b\n1 5 6\n2 7 8\n", "a", "5 7")},
    {READS("a,b,\n1,2,\n3,4\n", "b", "2 4"), .echo = "a,b,,y_pred\n1,2,,\n3,4,,0.5\n"},
    {READS("a,b\n1,2,\n3,4,,\n,,\n", "b", "2 4"), .echo = "a,b,y_pred\n1,2,\n3,4,0.5\n"},
    {READS("a,b,note\n1,2\n3,4,x\n5\n", "b", "2 4 !4"),
     .echo = "a,b,note,y_pred\n1,2,,\n3,4,x,0.5\n"},
    {READS("n,v,start,stop\n1,2,Logged,\n2,3\n", "v", "2 3")},
    {READS("n,v,Serial Number\n1,2,0123\n2,3\n3\n", "v", "2 3 !4")},
    {READS("a,b\n1,5,6\n2,7,8\n", "a", "5 7")},
    {READS("a,b\n1,5,6\n2,7\n", "a", "!2 2")},
    {READS("a,b\n\"1,5\",2.5\n7,1.234\n", "b", "2.5 1.234")},
    {READS("k,v\nnorth,\nnorth,3\n", "v", "NA 3")},
    {READS("a,b\nMM,MM\n1,2\n", "b", "NA 2"), .marker = "MM"},
    {READS("a,b\n#N/A,2\n#N/A,3\n", "a,b", "NA,2 NA,3")},
    {READS("t,v\n1,2\nTotal,2\n\nMade by a logger, 2024, page 1\nEND\n", "v", "2")},
    {READS("t,v\n1,2\n\nSource: the agency,\n", "v", "2")},
    {READS("k,v\nnorth,2\nmax,3\nTotal,5\n", "v", "2 3")},
    {READS("t,v\n1,2\nTotal,2\n3,4\n", "v", "2 !3 4"), .message = "a total or a note"},
};

static const Case bad_rows[] = {
    {READS("t;a;n\n1;2;x,\"y\nz\"\n3;4;w\n", "a", "!2 4"), .message = "stray quote"},
    {READS("a,b\n1,900\n2,5 kW\n", "b", "900 !3"), .message = "remove the unit"},
    {READS("a,b\n1,2\nt,v\n3,4\n", "2", "2 !3 4"), .message = "--header"},
    {READS("a,b,c\n1,2,3\n4,5\n6,7,8,9\nnoise\n1,2,3\n", "a", "1 !3 !4 !5 1"),
     .message = "has 1 cell, not 3"},
    {READS("a,b,c\n1,2\n4,5,6\n7,8\n", "c", "!2 6 !4")},
    {READS("a,b\n4,5,6\n7,8\n", "1", "!2 7")},
    {READS("a,b\n1,2\n3\0,4\n5,6\n", "a", "1 !3 5"), .message = "NUL"},
    {READS("\0\0\0\na,b\n1,2\n", "a", "!1 1")},
    {READS("a,b\n1,2\na,b\n\xef\xbb\xbf"
           "a,b\n3,4\n",
           "a", "1 3")},
    {READS("1,2\n3,4\n1,2\n", "1", "3 !3"), .options.header = "1", .message = "header is repeated"},
    {READS("Log\nt,v\ns,m\n1,2\nLog\nt,v\ns,m\n3,4\ns,m\nv,t\n", "v", "2 4 !9 !10")},
    {READS("a,b\n1,2\n3,\"4\n5,6\n\"7\",8\n9,\"", "a", "1 !3 5 7 !6"), .message = "unclosed quote"},
    {READS("a,b\n\"1,2\n3,4\n", "a", "!2 3")},
    {READS("a,b\n1,inf\n2,1e999\n3,9.9e37\n4,x\n5,6\n", "b", "!2 !3 !4 !5 6"),
     .message = "column \"b\": \"x\" is not a number"},
    {READS("5,4\n1,2,3\n4,5,6\n", "3", "!1 3 6")},
    {READS("5,3\n1,2,3\n4,5,6\n7,8,9\n", "1", "5 !2 !3"), .message = "probably cut short"},
};

static const Case numbers[] = {
    {READS("t,v\n1,ON\n2,off\n3,Yes\n4,nO\n5,true\n6,only\n", "v", "1 0 1 0 1 !7")},
    {READS("v\non\noff\n", "v", "1 0")},
    {READS("k,v\na,on\na,\na,off\n", "v", "1 NA 0")},
    {READS("k,v\na,44%\na,NA\na,46 %\n", "v", "44 NA 46")},
    {READS("t,v\n1,0\n2,900 W\n3,1.2 kW\n4,950\n5,1e3W\n6,-9 W\n", "v", "0 900 !4 !5 1000 NA"),
     .marker = "-9", .message = "is not in \"W\""},
    {READS("t;v\n1;1,5 m3/h\n2;1 234,5 m3/h\n", "v", "1.5 1234.5")},
    {READS("t,a,b,c\n1,7 \u00b5g/m\u00b3,-71 dBm,270\u00b0\n", "a,b,c", "7,-71,270")},
    {READS("t,v\n1,12.3E\n2,10am\n3,1 pm\n4,1.2k\n5,3rd\n6,5 Feb\n7,1h30\n8,2M\n9,4\n", "v",
           "!2 !3 !4 !5 !6 !7 !8 !9 4")},
    {READS("t,v\n1,unavailable\n2,5\n3,unknown\n", "v", "NA 5 NA")},
    {READS("t,v\nheight,10 m\n1,2\n", "v", "2")},
    {READS("a,b\n\"2,000.5\",\"4,000\"\n9.5,\"3,980\"\n", "b", "4000 3980")},
    {READS("a;b\n2.000,5;4.000\n9,5;3.98\n", "b", "4000 !3"), .message = "--decimal"},
    {READS("a,b\n1,21.5 \u00b0C\n2,-3\u00b0F\n3,40 %RH\n4,1.2 kW\n5,\u00b0C\n", "b",
           "21.5 -3 40 !5 !6")},
    {READS("a,b\n1,+  2.5\n2,- 3\n3,\"4\r\n\r\n\"\n4,- \n", "b", "2.5 -3 4 !7")},
    {READS("a,b\n1,\n2,NA\n3,nan\n4,NULL\n5,n/a\n6,None\n7, \n", "b", "NA NA NA NA NA NA NA")},
    {READS("a;b\n1;-200\n2;-200,0\n3;-2e2\n4;-20\n", "b", "NA NA NA -20"), .marker = "-200"},
    {READS("a,b\n1,9.9e37\n", "b", "NA"), .marker = "9.9E+37"},
    {READS("a,b\n1,\xe2\x88\x92"
           "2\n2,1.5D+02\n3,TRUE\n4,false\n5,+.5\n6,\xef\xbc\x97\n",
           "b", "-2 150 1 0 0.5 7")},
    {READS("a;b\n1;1\xc2\xa0"
           "234,5\n2;1.234,5\n3;1.234.567\n4;1'234\n",
           "b", "1234.5 1234.5 1234567 1234")},
    {READS("a,b\n1,\"1,234.5\"\n2,\"1,234,567\"\n3,1.234\n", "b", "1234.5 1234567 1.234")},
    {READS("a,b\n1,\"2,5\"\n2,\"3,125\"\n", "b", "2.5 3.125"),
     .echo = "a,b,y_pred\n1,\"2,5\",\n2,\"3,125\",\"0,5\"\n"},
    {READS("a;b\n1;2\n2;2,5\n3;4\n", "b", "2 2.5 4"),
     .echo = "a;b;y_pred\n1;2;\n2;2,5;0,5\n3;4;0,5\n"},
    {READS("a;b\n1;1,234\n", "b", "1.234")},
    {READS("a;b\n1;1.234\n2;5.678\n", "b", "1.234 5.678")},
    {READS("a\tb\n0,5\t1,234\n", "b", "1.234")},
    {READS("a\tb\n1\t0,234\n2\t1,234\n", "b", "0.234 1.234")},
    {READS("a,b\n1,\"1,234\"\n", "b", "!2"), .message = "--decimal"},
    {READS("a\tb\n1\t1,234\n", "b", "!2"), .message = "--decimal"},
    {READS("a;b\n0,5;1.234\n", "b", "!2"), .message = "--decimal"},
    {READS("a;b\n0.5;1,234\n", "b", "!2"), .message = "--decimal"},
    {READS("a;b\n1;1.234\n2;12,5\n", "b", "1.234 !3"), .message = "--decimal"},
    {READS("a;b\n1;12\n2;12,5\n3;1.234\n", "b", "12 12.5 !4"), .message = "--decimal"},
    {READS("a;b\n1;1.234\n2;1,234\n3;1.5\n", "b", "1234 1.234 !4"), .options.decimal = "comma",
     .message = "--decimal"},
    {READS("a,b\n1,\"1,234\"\n", "b", "1234"), .options.decimal = "point"},
    {READS("a;b\n1;1,23,4\n2;12.34.56\n3;1 23\n4;0x10\n5;5x\n", "b", "!2 !3 !4 !5 !6")},
    {READS("a\n1\n", "a", ""), .options.decimal = "dot-ish", .message = "use point or comma"},
};

static void check_all(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_case(&cases[i]);
}

int main(void)
{
    check_all(dialects, COUNT_OF(dialects));
    check_all(encodings, COUNT_OF(encodings));
    check_all(headers, COUNT_OF(headers));
    check_all(no_headers, COUNT_OF(no_headers));
    check_all(single_columns, COUNT_OF(single_columns));
    check_all(row_shapes, COUNT_OF(row_shapes));
    check_all(bad_rows, COUNT_OF(bad_rows));
    check_all(numbers, COUNT_OF(numbers));
    return checks_finish();
}
